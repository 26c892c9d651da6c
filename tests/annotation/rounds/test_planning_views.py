import pytest

from annotation.projects.team import set_roles
from tests import make

ROUNDS = "/p/trivia/rounds/"
SET_UP = {"kind": "pilot", "annotators_per_chain": 2, "overlap": 50, "seed": 0}


@pytest.fixture
def client(lead, signed_in):
    return signed_in(lead)


def test_a_round_is_drafted_from_a_filtered_sample_for_a_team(project, annotator, client):
    for answer in ["yes"] * 5 + ["no"] * 5:
        make.chain(project, answer=answer)
    client.post(f"{ROUNDS}new/", SET_UP | {"size": 4, "answer": "wrong", "team": annotator.pk})
    round = project.rounds.get()
    assert (round.name, round.state, round.place_count) == ("Pilot 1", "draft", 6)
    assert {place.chain.answer for place in round.assignments.all()} == {"yes"}
    assert list(round.team.all()) == [annotator]


def test_a_round_with_no_chains_is_refused_and_the_form_is_kept(project, client):
    text = client.post(f"{ROUNDS}new/", SET_UP | {"name": "First try"}).text
    assert "No chain is left" in text
    assert 'value="First try"' in text
    assert not project.rounds.exists()


def test_one_action_drafts_the_studys_plan_and_a_draft_can_be_deleted(project, client):
    for _ in range(31):
        make.chain(project)
    client.post(f"{ROUNDS}study-plan/", {"pilot_annotators": 2, "seed": 0})
    first, second = project.rounds.order_by("pk")
    assert (first.chain_count, second.chain_count) == (30, 1)
    client.post(f"{second.get_absolute_url()}delete/")
    assert list(project.rounds.all()) == [first]


def test_a_qualification_is_drafted_from_gold_items(project, client):
    assert "needs gold items" in client.post(f"{ROUNDS}new-qualification/", {"pass_score": 80}).text
    make.gold(project, 3)
    client.post(f"{ROUNDS}new-qualification/", {"pass_score": 80, "size": 2})
    round = project.rounds.get()
    assert (round.kind, round.pass_score, round.gold_items.count()) == ("qualification", 80, 2)


def test_a_round_whose_team_has_left_is_not_opened_to_all_by_a_save(project, annotator, client):
    round = make.open_round(project, team=[annotator])
    set_roles(project=project, user=annotator.user, roles=[])
    address = f"{round.get_absolute_url()}settings/"
    form = client.get(address).context["form"]
    assert "annotators_per_chain" not in form.fields
    ticked = [box.data["value"] for box in form["team"] if box.data["selected"]]
    client.post(address, {"name": "Renamed", "team": ticked})
    round.refresh_from_db()
    assert (round.name, round.is_for_everyone) == ("Renamed", False)
