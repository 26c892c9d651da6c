import pytest

from accounts.refusal import Refusal
from annotation.annotations.models import Annotation, Dispute
from annotation.editor.submitting import dispute
from annotation.gold.models import GoldItem
from annotation.gold.vouching import make_gold
from annotation.notes.models import Note
from annotation.review.models import ReferenceChange
from annotation.review.references import settle_reference
from tests import make


@pytest.fixture
def disputed(project, annotator):
    make.open_round(project, 1)
    annotation = make.submitted(annotator, make.clean())
    dispute(project, annotator.user, annotation.draft.key, reason="They fly under water.")
    return annotation


def settled(annotation, reference, by):
    question = annotation.chain.question
    return settle_reference(question, reference=reference, reason="I looked it up.", by=by)


def test_a_changed_reference_is_kept_and_the_flags_of_all_its_chains_follow(
    project, disputed, lead
):
    sibling = make.chain(project, disputed.chain.question, model="other")
    other = make.annotation(sibling, make.flawed(description="Wrong."))

    assert settled(disputed, "Yes", lead).is_changed

    assert ReferenceChange.objects.values_list("old", "new", "lead").get() == ("no", "yes", lead.pk)
    stored = Annotation.objects.in_bulk()
    assert stored[disputed.pk].flags == stored[disputed.pk].latest.flags == []
    assert stored[other.pk].flags == ["answer_disagrees", "thin_description"]
    assert Note.objects.get().text.endswith("The reference is now Yes. I looked it up.")


def test_a_reference_that_stays_settles_its_disputes_once(annotator, disputed, lead):
    assert not settled(disputed, "NO", lead).is_changed
    assert not settled(disputed, "no", lead).is_changed

    assert not ReferenceChange.objects.exists()
    assert Dispute.objects.get().settled_by == lead
    assert "answer_disagrees" in Annotation.objects.get().flags
    assert "The reference stays No." in annotator.user.receipts.get().note.text


def test_a_project_that_hides_its_references_does_not_tell_them_here(project, disputed, lead):
    project.reveals_reference = False
    project.save()

    settled(disputed, "yes", lead)

    assert Note.objects.get().text == "Your dispute is settled."


def test_a_reference_has_to_be_an_answer(disputed, lead):
    with pytest.raises(Refusal, match="“perhaps” is not an answer"):
        settled(disputed, "perhaps", lead)
    assert Dispute.objects.get().settled_at is None


def test_a_changed_reference_retires_the_gold_items_that_give_another_answer(project, lead):
    question = make.question(project, reference="no")
    says_no, says_yes = (
        make.annotation(make.chain(project, question, model=answer), make.flawed(answer=answer))
        for answer in ("no", "yes")
    )
    for each in (says_no, says_yes):
        make.reviewed(each)
        make_gold(each)

    assert settled(says_no, "no", lead).retired_gold == 0
    assert settled(says_no, "yes", lead).retired_gold == 1

    assert GoldItem.objects.get(is_retired=False).chain == says_yes.chain
