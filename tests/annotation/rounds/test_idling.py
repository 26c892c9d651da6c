import pytest

from annotation.editor.submitting import skip
from annotation.rounds.idling import why_idle
from annotation.rounds.lifecycle import move
from tests import make


@pytest.fixture
def reasons(annotator):
    def of_an_empty_queue():
        assert make.draft(annotator) is None
        return " ".join(why_idle(annotator))

    return of_an_empty_queue


def test_with_no_round_to_work_in(project, reasons):
    assert reasons().startswith("No round is open.")

    make.open_round(project, team=[make.annotator(project)])
    assert reasons().startswith("You are not in the team")

    move(make.open_round(project, name="Autumn"), "paused")
    assert reasons() == "Autumn is paused."


def test_while_others_hold_what_is_left_and_once_they_have_finished(project, reasons):
    make.open_round(project, 1)
    other = make.annotator(project)
    make.draft(other)
    assert reasons().startswith("Others are working on the last 1 chain of Batch 1.")

    make.submitted(other)
    assert reasons() == "Batch 1 is complete."


def test_where_all_that_is_left_needs_someone_else(project, annotator, reasons):
    make.open_round(project, 2, annotators_per_chain=2)
    make.submitted(annotator)
    skip(project, annotator.user, make.draft(annotator).key, reason="dont_know")

    assert reasons().startswith("You have annotated or skipped every chain")


def test_while_chains_are_still_to_come(project, reasons):
    make.open_round(project, 0, takes_new_chains=True)

    assert reasons() == "Batch 1 is waiting for new chains."


def test_after_a_failed_qualification(project, annotator, reasons):
    make.gold(project)
    make.open_round(project, qualification=make.qualification(project))
    make.submitted(annotator, make.clean())
    assert not make.draft(annotator).is_admitted

    assert reasons() == (
        "You have finished Qualification 1. Your result is under My work. "
        "Batch 1 is for those who have passed Qualification 1."
    )
