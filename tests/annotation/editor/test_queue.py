import pytest

from annotation.annotations.models import Annotation
from tests import make


@pytest.fixture(autouse=True)
def round(project):
    return make.open_round(project)


def test_the_chain_in_hand_comes_back_with_its_lease_renewed(project, annotator):
    first = make.draft(annotator)
    make.leases_expire()

    assert make.draft(annotator) == first
    assert make.draft(make.annotator(project)).chain != first.chain


def test_one_whose_place_was_taken_gets_another_chain(project, annotator):
    lost = make.draft(annotator)
    make.leases_expire()

    assert make.draft(make.annotator(project)).chain == lost.chain
    assert make.draft(annotator).chain != lost.chain


def test_returned_work_comes_before_the_chain_in_hand(annotator):
    annotation = make.submitted(annotator)
    in_hand = make.draft(annotator)
    make.reviewed(annotation, "returned")

    assert make.submitted(annotator) == annotation
    assert (Annotation.objects.get().state, annotation.revisions.count()) == ("submitted", 2)
    assert make.draft(annotator) == in_hand


def test_returned_work_may_be_handed_in_as_it_was(annotator):
    content = make.flawed()
    make.reviewed(make.submitted(annotator, content), "returned")

    assert make.submitted(annotator, content).state == "submitted"


def test_returned_work_leaves_the_queue_when_the_lead_decides_otherwise(annotator):
    annotation = make.submitted(annotator)
    make.reviewed(annotation, "returned")
    make.reviewed(annotation, "accepted")

    assert make.draft(annotator).annotation is None
