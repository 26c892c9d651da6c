import pytest

from accounts.refusal import Refusal
from annotation.annotations.entering import NotReady, Work
from annotation.annotations.models import Annotation, Dispute
from annotation.editor.submitting import submit
from annotation.gold.models import GoldItem
from annotation.notes.models import Note
from annotation.projects.team import set_roles
from annotation.review.models import Review, Verdict
from annotation.review.verdicts import (
    accept_all,
    choose_final,
    correct,
    review,
    write_final,
)
from tests import make


@pytest.fixture
def annotation(project, annotator):
    make.open_round(project, 1)
    return make.submitted(annotator)


def finals():
    return list(Annotation.objects.filter(is_final=True))


@pytest.mark.parametrize(
    ("verdict", "comment", "counts", "notes"),
    [
        ("accepted", "", True, 0),
        ("accepted", "Well put.", True, 1),
        ("returned", "Look again.", False, 1),
        ("rejected", "", False, 1),
    ],
)
def test_a_verdict_is_recorded_and_told_once(annotation, lead, verdict, comment, counts, notes):
    for _ in range(2):
        make.reviewed(annotation, verdict, comment, by=lead)

    made = Review.objects.get()
    assert (made.verdict, made.comment, made.lead) == (verdict, comment, lead)
    assert Annotation.objects.get().state == verdict
    assert Annotation.objects.counting().exists() is counts
    assert annotation.annotator.user.receipts.filter(note__review=made).count() == notes


def test_a_revision_that_the_lead_has_not_read_is_not_judged(project, annotation, lead):
    draft = annotation.draft
    submit(project, annotation.annotator.user, draft.key, make.save(draft))

    with pytest.raises(Refusal, match="revised since you opened it"):
        review(annotation, revision=1, verdict=Verdict.ACCEPTED, by=lead)
    with pytest.raises(Refusal, match="revised since you opened it"):
        correct(annotation, Work.of(make.flawed()), revision=1, by=lead)
    with pytest.raises(Refusal, match="revised since you opened it"):
        choose_final(annotation, revision=1, by=lead)


def test_a_return_needs_a_comment(annotation, lead):
    with pytest.raises(Refusal, match="Say what the annotator should change"):
        review(annotation, revision=1, verdict=Verdict.RETURNED, comment=" ", by=lead)


@pytest.mark.parametrize("roles", [[], ["ml"]])
def test_work_is_not_returned_to_one_who_no_longer_annotates(project, annotation, roles):
    set_roles(project=project, user=annotation.annotator.user, roles=roles)

    with pytest.raises(Refusal, match="cannot take it back"):
        make.reviewed(annotation, "returned")


def test_imported_work_cannot_be_returned(project, annotator):
    with pytest.raises(Refusal, match="cannot take it back"):
        make.reviewed(make.annotation(make.chain(project), annotator=annotator), "returned")


def test_rejecting_reopens_the_place_for_someone_else(project, annotator, annotation):
    make.reviewed(annotation, "rejected")

    assert make.draft(annotator) is None
    assert make.draft(make.annotator(project)).chain == annotation.chain
    with pytest.raises(Refusal, match="stays rejected"):
        make.reviewed(annotation, "accepted")


def test_a_rejection_can_be_undone_while_the_place_is_free(project, annotation):
    make.reviewed(annotation, "rejected")
    make.reviewed(annotation, "accepted")

    assert Annotation.objects.counting().get() == annotation
    assert make.draft(make.annotator(project)) is None


def test_a_correction_is_the_leads_revision_on_top_of_the_annotators(annotation, lead):
    own, corrected = annotation.latest.content, make.flawed("missing_facts")

    made = correct(annotation, Work.of(corrected), revision=1, comment="A gap.", by=lead)

    first, second = annotation.revisions.order_by("number")
    assert (first.content, second.content) == (own, corrected)
    assert (second.author, second.saw_reference, made.revision) == (lead, True, second)
    assert Annotation.objects.values_list("state", "error_types").get() == (
        "accepted",
        ["missing_facts"],
    )
    assert (Note.objects.get().review.verdict, Note.objects.get().text) == ("corrected", "A gap.")


def test_a_correction_that_changes_nothing_is_one_acceptance(annotation, lead):
    for _ in range(2):
        correct(annotation, Work.of(annotation.latest.content), revision=1, by=lead)

    assert (Review.objects.get().verdict, annotation.revisions.count()) == ("accepted", 1)


def test_a_leads_work_passes_the_editors_checks(annotation, lead):
    thin = Work.of(make.flawed(description="Wrong."))

    with pytest.raises(NotReady, match="only a few words"):
        correct(annotation, thin, revision=1, by=lead)
    correct(annotation, thin, revision=1, confirmed=["thin_description"], by=lead)

    assert Annotation.objects.get().flags == ["thin_description"]


def test_a_gold_item_is_retired_with_the_revision_that_was_vouched_for(project, lead):
    corrected, rejected, kept = make.gold(project, 3)

    correct(corrected.revision.annotation, Work.of(make.flawed()), revision=1, by=lead)
    make.reviewed(rejected.revision.annotation, "rejected")
    make.reviewed(kept.revision.annotation, "accepted", "Still good.")

    assert GoldItem.objects.get(is_retired=False) == kept


def test_bulk_accept_takes_what_matches_and_waits_with_no_dispute(project, annotation, lead):
    disputed, rejected = (make.annotation(make.chain(project)) for _ in range(2))
    make.annotation(make.chain(project), make.clean())
    Dispute.objects.create(annotation=disputed, reason="It is arguable.")
    make.reviewed(rejected, "rejected")

    assert accept_all(project.annotations.filter(flags=[]), by=lead) == 1

    assert Annotation.objects.get(state="accepted") == annotation
    assert annotation.latest.reviews.get().lead == lead


def test_a_chain_has_one_final_annotation_and_only_an_accepted_one(annotation, lead):
    other = make.annotation(annotation.chain)

    choose_final(annotation, revision=1, by=lead)
    assert (finals(), finals()[0].state) == ([annotation], "accepted")
    choose_final(other, revision=1, by=lead)
    assert finals() == [other]
    make.reviewed(other, "rejected")
    assert finals() == []


def test_an_answer_to_a_gold_item_cannot_be_final(project, lead):
    with pytest.raises(Refusal, match="does not count"):
        choose_final(make.annotation(make.chain(project), purpose="gold"), revision=1, by=lead)


def test_a_leads_own_final_is_no_blind_judgement_and_is_revised_in_place(annotation, lead):
    own = write_final(annotation.chain, Work.of(make.flawed("missing_facts")), by=lead)
    again = write_final(annotation.chain, Work.of(make.flawed("irrelevant_facts")), by=lead)

    assert finals() == [own] == [again]
    assert [each.saw_reference for each in own.revisions.all()] == [True, True]
    assert not Annotation.objects.filter(disagrees=True).exists()
    assert not Note.objects.exists()


def test_a_lead_who_writes_the_final_gives_up_their_place_on_that_chain(project, annotator):
    make.open_round(project, 1)
    chain = make.draft(annotator).chain

    write_final(chain, Work.of(make.flawed()), by=annotator.user)

    assert make.draft(annotator) is None
    assert make.draft(make.annotator(project)).chain == chain
