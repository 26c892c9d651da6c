"""What a lead decides: verdicts and final annotations."""

from collections.abc import Collection, Iterator

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet

from accounts.models import User
from annotation.models.annotations import Annotation, Revision, State
from annotation.models.editor import Draft
from annotation.models.notes import Note
from annotation.models.projects import Project, Role
from annotation.models.questions import Chain
from annotation.models.review import Review, StatusChange, Verdict
from annotation.models.rounds import Assignment, Purpose, Round
from annotation.rules.checks import REFERENCE_CHECKS
from annotation.services.annotations.authorship import model_steps
from annotation.services.annotations.work import Work, checked_flags, content_of
from annotation.services.annotations.writes import (
    add_annotations,
    add_revision,
    case_of,
    lock_questions,
    mark_disagreements,
    new_revision,
)
from annotation.services.assignments import (
    free_assignments,
    release,
    remove_assignments,
    reopen,
    stranded_work,
)
from annotation.services.notes import can_be_told, send_note
from annotation.services.review.history import state_after
from annotation.services.review.queue import is_disputed
from annotation.services.review.retirement import retire_gold
from annotation.services.review.staleness import (
    check_final,
    check_version,
    outdate,
    standing_review,
)
from annotation.services.webhooks.events import (
    announce_filled_rounds,
    announce_reviews,
    announce_submit,
)
from jobs.table_statistics import renew_statistics
from refusals import Refusal

BATCH_SIZE = 2_000


@transaction.atomic
def review(
    annotation: Annotation,
    *,
    revision: int,
    version: int | None = None,
    verdict: Verdict,
    comment: str = "",
    by: User,
) -> Review:
    """Accept, return or reject the revision that the lead has read."""
    _lock(annotation, revision)
    if verdict == Verdict.CORRECTED:
        raise Refusal("A correction needs the corrected annotation.")
    if earlier := _repeated(annotation, verdict, comment):
        return earlier
    check_version(annotation, version, State(verdict), by)
    if verdict == Verdict.RETURNED:
        if not comment.strip():
            raise Refusal("Say what the annotator should change.")
        if not can_be_returned(annotation):
            raise Refusal("Its annotator cannot take it back. Correct it or reject it instead.")
    made = _record(annotation, verdict, comment, by)
    # A verdict may take an assignment back, or settle work whose annotator has left.
    announce_filled_rounds(annotation.project)
    return made


@transaction.atomic
def correct(
    annotation: Annotation,
    work: Work,
    *,
    revision: int,
    version: int | None = None,
    comment: str = "",
    confirmed: Collection[str] = (),
    by: User,
) -> Review:
    """Add the lead's revision and accept it. One that changes nothing is a plain acceptance."""
    _lock(annotation, revision)
    corrected = _checked(annotation, work, confirmed, by)
    if corrected.content == annotation.latest.content:
        accepted = Verdict.ACCEPTED
        return review(
            annotation, revision=revision, version=version, verdict=accepted, comment=comment, by=by
        )
    # The new revision starts with no verdict, so it replaces whichever stands.
    check_version(annotation, version, State.SUBMITTED, by)
    add_revision(annotation, corrected, state=State(annotation.state))
    made = _record(annotation, Verdict.CORRECTED, comment, by)
    retire_gold(annotation, why="Its annotation was corrected.", by=by)
    announce_filled_rounds(annotation.project)
    return made


@transaction.atomic
def accept_all(annotations: QuerySet[Annotation], *, by: User) -> int:
    """Accept those that wait for review, except any with an open dispute."""
    waiting = annotations.filter(~is_disputed(), state=State.SUBMITTED)
    locked = dict(waiting.values_list("pk", "chain__question"))
    for questions in _batches(sorted(set(locked.values()))):
        lock_questions(questions)
    # Read again: one that was revised during the wait may no longer pass the lead's filter.
    ids = sorted(locked.keys() & set(waiting.values_list("pk", flat=True)))
    if not ids:
        return 0
    project = Project.objects.get(annotations=ids[0])
    for batch in _batches(ids):
        outdate(Draft.objects.filter(annotation__in=batch))
        latest = Revision.objects.filter(annotation__in=batch, is_latest=True)
        reviews = Review.objects.bulk_create(
            Review(revision_id=pk, verdict=Verdict.ACCEPTED, lead=by)
            for pk in latest.values_list("pk", flat=True)
        )
        reference = Chain.objects.filter(pk=OuterRef("chain")).values("question__reference")
        Annotation.objects.filter(pk__in=batch).update(
            state=State.ACCEPTED, accepted_with_reference=reference, version=F("version") + 1
        )
        announce_reviews(project, reviews)
    renew_statistics(Annotation, Review, rows=len(ids))
    return len(ids)


@transaction.atomic
def reassign_stranded(round: Round, *, by: User) -> int:
    """Reject the work that was returned to people who have left, so that others get its chains."""
    if round.state == Round.State.CLOSED:
        raise Refusal(f"{round} has closed, so nobody can take its assignments.")
    lock_questions(set(stranded_work(round.pk).values_list("chain__question", flat=True)))
    stranded = list(stranded_work(round.pk).order_by("pk"))
    for annotation in stranded:
        _record(annotation, Verdict.REJECTED, "Its annotator left before revising it.", by)
    announce_filled_rounds(round.project)
    return len(stranded)


@transaction.atomic
def choose_final(
    annotation: Annotation, *, revision: int, version: int | None = None, by: User
) -> None:
    """Accept an annotation as the one that training uses for its chain."""
    if annotation.purpose != Purpose.DATA:
        raise Refusal("An answer to a gold item does not count, so it cannot be the final one.")
    _lock(annotation, revision)
    if annotation.is_final and _is_accepted_as_it_stands(annotation):
        return
    check_version(annotation, version, State.ACCEPTED, by)
    if version is None:
        check_final(annotation.chain, None, by)
    _record(annotation, Verdict.ACCEPTED, "", by, made_final=True)
    others = annotation.chain.annotations.exclude(pk=annotation.pk)
    others.update(is_final=False, version=F("version") + 1)
    annotation.is_final = True
    annotation.save(update_fields=["is_final"])
    announce_filled_rounds(annotation.project)


@transaction.atomic
def write_final(
    chain: Chain,
    work: Work,
    *,
    replaces: int | None = None,
    confirmed: Collection[str] = (),
    by: User,
) -> Annotation:
    """Store a lead's own annotation as the final one. It is no blind judgement."""
    annotators = chain.project.annotators.select_for_update(no_key=True)
    lead, _ = annotators.get_or_create(project=chain.project, user=by)
    lock_questions([chain.question_id])
    own = chain.annotations.filter(annotator=lead).first()
    if not (own and own.is_final):
        check_final(chain, replaces, by)
    if own:
        number = own.latest.number
        correct(own, work, revision=number, version=own.version, confirmed=confirmed, by=by)
    else:
        own = Annotation(project=chain.project, chain=chain, annotator=lead)
        first = _checked(own, work, confirmed, by)
        # The lead has read the chain's other annotations, and may have started from one.
        first.assisted = chain.annotations.filter(assisted=True).exists()
        add_annotations([(own, [first])])
        announce_submit(chain.project, own)
        release(lead.assignments.filter(chain=chain))
        lead.drafts.filter(chain=chain).delete()
    choose_final(own, revision=own.latest.number, version=own.version, by=by)
    return own


def _batches(ids: list[int]) -> Iterator[list[int]]:
    return (ids[start : start + BATCH_SIZE] for start in range(0, len(ids), BATCH_SIZE))


def _lock(annotation: Annotation, revision: int) -> None:
    lock_questions([annotation.chain.question_id])
    annotation.refresh_from_db()
    vars(annotation).pop("latest", None)
    if annotation.latest.number != revision:
        raise Refusal("This annotation has been revised since you opened it. Read it again.")


def _checked(annotation: Annotation, work: Work, confirmed: Collection[str], by: User) -> Revision:
    """A lead's own work has to pass the editor's checks too."""
    project, chain = annotation.project, annotation.chain
    earlier = Revision.objects.filter(annotation__chain=chain).order_by("-pk")
    case = case_of(project, chain, content_of(work, project, chain, earlier))
    flags = checked_flags(work, case, project, earlier=annotation, confirmed=confirmed)
    marks = model_steps(case.content.correction, chain, earlier.filter(assisted=True))
    return new_revision(
        case.content, flags=flags, author=by, saw_reference=True, model_written=marks
    )


def _repeated(annotation: Annotation, verdict: Verdict, comment: str) -> Review | None:
    """A verdict that is sent twice is recorded, and told, once."""
    if verdict == Verdict.ACCEPTED and not _is_accepted_as_it_stands(annotation):
        return None
    earlier = standing_review(annotation)
    is_same = earlier and annotation.state == verdict and comment in ("", earlier.comment)
    return earlier if is_same else None


def _is_accepted_as_it_stands(annotation: Annotation) -> bool:
    """Accepting it again is news if that would overrule a reference that was set since."""
    return annotation.state == State.ACCEPTED and (
        REFERENCE_CHECKS.isdisjoint(annotation.flags)
        or annotation.accepted_with_reference == _reference(annotation)
    )


def _reference(annotation: Annotation) -> str:
    """Read afresh, since the question may have been loaded before it was locked."""
    return Chain.objects.values_list("question__reference", flat=True).get(pk=annotation.chain_id)


def _record(
    annotation: Annotation, verdict: Verdict, comment: str, by: User, *, made_final: bool = False
) -> Review:
    before, state = annotation.state, state_after(verdict)
    made = annotation.latest.reviews.create(
        verdict=verdict, comment=comment, made_final=made_final, lead=by
    )
    _apply(annotation, state, by)
    is_reversal = before not in (State.SUBMITTED, state)
    annotator, is_news = annotation.annotator, comment or verdict != Verdict.ACCEPTED or is_reversal
    if is_news and annotator and annotator.user_id != by.pk and can_be_told(annotator):
        reversal = f"This annotation was {before}. It is now {state}." if is_reversal else ""
        note = Note(project=annotation.project, annotator=annotator)
        note.text = "\n\n".join(filter(None, [reversal, comment]))
        note.annotation, note.review = annotation, made
        send_note(note, by=by)
    announce_reviews(annotation.project, [made])
    return made


def _apply(annotation: Annotation, state: State, by: User) -> None:
    if (annotation.state == State.REJECTED) != (state == State.REJECTED):
        _move_assignment(annotation, is_rejected=state == State.REJECTED)
    if state != State.ACCEPTED:
        if annotation.is_final:
            annotation.status_changes.create(kind=StatusChange.Kind.FINAL_ENDED, lead=by)
        annotation.is_final = False
        retire_gold(annotation, why=f"Its annotation was {state}.", by=by)
    annotation.state, annotation.version = state, annotation.version + 1
    annotation.accepted_with_reference = _reference(annotation) if state == State.ACCEPTED else ""
    annotation.save(update_fields=["state", "accepted_with_reference", "is_final", "version"])
    outdate(Draft.objects.filter(annotation=annotation), is_pending=state == State.RETURNED)
    mark_disagreements([annotation.chain_id])


def can_be_returned(annotation: Annotation) -> bool:
    """Whether the annotation was written in the editor by someone who will be back for it."""
    team = annotation.project.members(Role.ANNOTATOR).filter(is_crowd_worker=False)
    return team.filter(annotators__drafts__annotation=annotation, is_active=True).exists()


def _move_assignment(annotation: Annotation, *, is_rejected: bool) -> None:
    """Rejecting frees the assignment, so undoing a rejection has to take the assignment back."""
    if annotation.round_id is None or annotation.purpose != Purpose.DATA:
        return
    same_chain = {"round": annotation.round_id, "chain": annotation.chain_id}
    if is_rejected:
        reopen(Assignment.objects.filter(**same_chain, annotator=annotation.annotator))
        remove_assignments(free_assignments().filter(**same_chain, chain__is_archived=True))
        return
    first = free_assignments().filter(**same_chain).values("pk")[:1]
    if (
        not free_assignments()
        .filter(pk__in=first)
        .update(annotator=annotation.annotator, is_done=True)
    ):
        raise Refusal("Someone else has taken over the assignment, so this stays rejected.")
