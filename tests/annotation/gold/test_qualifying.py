import pytest

from accounts.refusal import Refusal
from annotation.editor.submitting import skip, submit
from annotation.gold.qualifying import answers_of, set_admitted
from annotation.gold.vouching import make_gold
from annotation.rounds.lifecycle import move
from tests import make


@pytest.fixture
def qualification(project):
    make.gold(project, 2)
    return make.qualification(project, pass_score=50)


@pytest.fixture
def batch(project, qualification):
    return make.open_round(project, qualification=qualification)


def took(annotator, *contents):
    for content in contents:
        make.submitted(annotator, content)
    return make.draft(annotator)


def test_the_pass_score_admits_and_less_does_not(project, annotator, batch):
    other = make.annotator(project)

    passed = took(annotator, make.flawed(), make.clean())
    failed = took(other, make.flawed("missing_facts"), make.clean())

    assert (passed.right, passed.asked, passed.is_admitted) == (1, 2, True)
    assert (failed.right, failed.asked, failed.is_admitted) == (0, 2, False)
    assert make.draft(annotator).round == batch
    assert make.draft(other) is None


def test_it_comes_before_an_older_round(project, annotator):
    make.open_round(project)
    make.gold(project)
    qualification = make.qualification(project)

    assert make.draft(annotator).round == qualification


def test_neither_a_revision_nor_a_skip_is_a_right_answer(project, annotator, qualification):
    draft = make.submitted(annotator, make.clean()).draft
    second = submit(project, annotator.user, draft.key, make.save(draft)).following
    skip(project, annotator.user, second.key, reason="dont_know")

    result = make.draft(annotator)

    assert (result.right, result.asked) == (0, 2)
    revised, skipped = answers_of(qualification, annotator)
    assert (revised.given.content, skipped.given) == (make.clean(), None)


def test_one_who_had_met_every_item_waits_for_a_lead(annotator, qualification, batch):
    for item in qualification.gold_items.all():
        make.annotation(item.chain, annotator=annotator)

    result = make.draft(annotator)
    assert (result.asked, result.is_admitted) == (0, False)

    set_admitted(result, is_admitted=True)
    assert make.draft(annotator).round == batch

    set_admitted(result, is_admitted=False)
    assert make.draft(annotator) is None


def test_closing_grades_those_who_finished_and_left(project, annotator, qualification):
    make.submitted(make.annotator(project))
    make.submitted(annotator)
    make.submitted(annotator)

    move(qualification, "closed")

    assert qualification.results.get(is_admitted=True).annotator == annotator


def test_its_answers_are_nobodys_work_in_a_running_round(project, annotator):
    round = make.open_round(project, 1)
    annotation = make.submitted(annotator)
    make.reviewed(annotation)
    item = make_gold(annotation)

    with pytest.raises(Refusal, match="whose rounds are closed"):
        make.qualification(project)
    move(round, "closed")
    assert make.qualification(project).gold_items.get() == item


def test_nor_are_they_an_answer_to_gold_in_a_running_round(project, annotator):
    make.gold(project)
    make.open_round(project, 2, gold_every=2)
    answer = next(a for a in (make.submitted(annotator) for _ in range(2)) if a.purpose == "gold")
    make.reviewed(answer)
    make_gold(answer)

    with pytest.raises(Refusal, match="whose rounds are closed"):
        make.qualification(project)


def test_nor_can_they_be_swapped_for_such_work(project, annotator, qualification):
    answer = make.submitted(annotator)
    make.reviewed(answer)

    with pytest.raises(Refusal, match="Qualification 1 shows"):
        make_gold(answer)
