from annotation.gold.serving import gold_for, gold_is_due
from annotation.gold.vouching import retire_gold
from annotation.guidelines.publishing import pin
from annotation.projects.models import Annotator
from annotation.quality.counts import project_stats
from annotation.rounds.models import Round
from tests import make


def gold_turns(annotator):
    round = Round(pk=1, gold_every=5)
    return [turn for turn in range(200) if gold_is_due(round, Annotator(pk=annotator), done=turn)]


def test_one_chain_in_each_run_is_gold_at_a_place_that_varies():
    assert [turn // 5 for turn in gold_turns(1)] == list(range(40))
    assert len({turn % 5 for turn in gold_turns(1)}) > 1
    assert gold_turns(1) != gold_turns(2)


def test_gold_is_mixed_in_outside_the_rounds_count_until_it_runs_out(project, annotator):
    items = make.gold(project, 2)
    make.open_round(project, 6, gold_every=3)

    done = [make.submitted(annotator) for _ in range(8)]

    purposes = [each.purpose for each in done]
    assert [purposes[start : start + 3].count("gold") for start in (0, 3, 6)] == [1, 1, 0]
    assert {each.chain for each in done if each.purpose == "gold"} == {i.chain for i in items}
    assert project_stats(project)["annotations"] == 6 + len(items)


def test_a_round_with_nothing_left_serves_no_gold(project, annotator):
    make.open_round(project, 1, gold_every=2)
    make.submitted(make.annotator(project))
    make.gold(project)

    assert not any(make.draft(make.annotator(project)) for _ in range(6))


def test_gold_is_never_pinned_retired_met_before_or_needed_elsewhere(project, annotator, lead):
    _in_a_qualification, pinned, retired, met, in_a_round, usable = make.gold(project, 6)
    make.qualification(project, size=1)
    pin(pinned.revision.annotation, comment="", by=lead)
    retire_gold(retired.revision.annotation)
    make.annotation(met.chain, annotator=annotator)
    make.open_round(project, [in_a_round.chain])
    make.gold(make.project("other"))

    assert list(gold_for(annotator)) == [usable]
