from annotation.rounds.hindrances import hindrances
from annotation.rounds.lifecycle import move
from tests import make


def test_a_team_too_small_for_its_round_is_pointed_out(project, lead, signed_in):
    round = make.open_round(project, annotators_per_chain=2)
    assert "Nobody may work" in next(hindrances(round))
    make.annotator(project)
    assert "by the 1 annotator who" in signed_in(lead).get(round.get_absolute_url()).text
    make.annotator(project)
    assert not list(hindrances(round))


def test_gold_cannot_be_mixed_in_until_there_is_some(project, annotator):
    round = make.open_round(project, gold_every=5)
    assert "no gold item" in next(hindrances(round))
    make.gold(project)
    assert not list(hindrances(round))


def test_a_qualification_that_nobody_can_pass_now_is_pointed_out(project, annotator):
    make.gold(project)
    qualification = make.qualification(project)
    round = make.open_round(project, qualification=qualification)
    assert not list(hindrances(round))
    move(round.qualification, "paused")
    assert "which is not open" in next(hindrances(round))
    move(round.qualification, "closed")
    assert "Nobody may work" in next(hindrances(round))
    move(round, "closed")
    assert not list(hindrances(round))
