"""The ways to be done with a chain: submit, skip, dispute its reference, or hand it in again."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal

from accounts.models import User
from annotation.models.annotations import Annotation, Dispute, Revision, State
from annotation.models.editor import Draft
from annotation.models.projects import Project
from annotation.models.rounds import Skip
from annotation.models.sql import Statement, save_row
from annotation.rules.checks import REFERENCE_CHECKS
from annotation.rules.content import Content
from annotation.services.annotations.authorship import model_steps_in_draft
from annotation.services.annotations.work import (
    NotReady,
    Problem,
    checked_flags,
    content_of,
    shown_content,
)
from annotation.services.annotations.writes import (
    add_annotation,
    add_revision,
    case_of,
    new_revision,
)
from annotation.services.assignments import release
from annotation.services.editor.drafts import (
    Next,
    Save,
    apply_save,
    is_current,
    lock_draft,
    save_draft,
)
from annotation.services.editor.queue import Queue
from annotation.services.rounds.claims import AssignmentLost, complete
from annotation.services.webhooks.events import announce_filled_rounds, announce_submit
from refusals import Refusal

# How far back a description counts as a copy.
RECENT_ANNOTATIONS = 50
# Not filtered by author, or the database might start from all that they ever wrote.
_RECENT_ERRORS = Statement("""
    SELECT author_id, data -> 'errors' FROM annotation_revision
    WHERE annotation_id IN (
        SELECT id FROM annotation_annotation
        WHERE annotator_id = %(annotator)s AND chain_id <> %(chain)s
        ORDER BY id DESC LIMIT %(count)s
    )
""")

# Sent once a submit's revision is committed, with `is_first`. The site's metrics count it.
submitted = Signal()


@dataclass(frozen=True)
class Outcome:
    draft: Draft
    # With any, the work is still a draft.
    problems: list[Problem] = field(default_factory=list)
    shows_reference: bool = False
    following: Next = None
    # The one after that, if the page has gone ahead to `following`.
    reserved: Draft | None = None


def submit(
    project: Project,
    user: User,
    key: UUID,
    save: Save,
    *,
    go_on: bool = True,
    showing: UUID | None = None,
) -> Outcome:
    """Store a revision. Then show the reference if it disagrees, or else take the next chain.

    `showing` is the key of the reserved draft that the page has shown without waiting.
    """
    try:
        return _submit(project, user, key, save, go_on=go_on, showing=showing)
    except AssignmentLost:
        # The chain may yet come back to this person.
        save_draft(project, user, key, save)
        raise


@transaction.atomic
def _submit(
    project: Project, user: User, key: UUID, save: Save, *, go_on: bool, showing: UUID | None
) -> Outcome:
    if save.work is None:
        raise Refusal("There is no work in this submit.")
    draft = lock_draft(project, user, key)
    content = content_of(save.work, project, draft.chain, _revisions_read(draft, save))
    # A changed reference is shown with no submit to record it.
    draft.saw_reference |= disagrees_with_reference(draft)

    if _is_stored(project, draft, content):
        if is_current(draft, save):
            draft.clear_work()
    else:
        apply_save(draft, save)
        case = case_of(project, draft.chain, content, _earlier_descriptions(draft, content))
        try:
            flags = checked_flags(
                save.work, case, project, earlier=draft.annotation, confirmed=save.confirmed
            )
        except NotReady as not_ready:
            draft.save()
            return Outcome(draft, not_ready.problems)
        revision = new_revision(
            content,
            flags=flags,
            author=user,
            saw_reference=draft.saw_reference,
            model_written=model_steps_in_draft(content.correction, draft),
            assisted=draft.assisted,
            active_ms=draft.active_ms,
        )
        _store(draft, revision)

    shows_reference = disagrees_with_reference(draft)
    draft.saw_reference |= shows_reference
    save_row(draft)
    following = reserved = None
    if go_on and not shows_reference:
        queue = Queue(draft.annotator)
        following = queue.take_next()
        reserved = queue.reserve_after(showing) if showing else None
    announce_filled_rounds(project)
    return Outcome(draft, shows_reference=shows_reference, following=following, reserved=reserved)


def disagrees_with_reference(draft: Draft) -> bool:
    """Whether the annotator should now see the reference, and revise or dispute."""
    annotation = draft.annotation
    if annotation is None or not draft.annotator.project.reveals_reference:
        return False
    return not REFERENCE_CHECKS.isdisjoint(annotation.flags) and not hasattr(annotation, "dispute")


@transaction.atomic
def skip(project: Project, user: User, key: UUID, *, reason: str) -> None:
    draft = lock_draft(project, user, key)
    if draft.annotation_id:
        raise Refusal("You have submitted this chain, so it cannot be skipped.")
    if reason not in Skip.Reason.values:
        raise Refusal("Choose a reason for skipping.")
    draft.annotator.skips.create(
        round=draft.round, chain=draft.chain, purpose=draft.purpose, reason=reason
    )
    # Whether the reserved chain is gold was decided as if this one would be submitted.
    release(draft.annotator.assignments.filter(Q(chain=draft.chain) | Q(is_reserved=True)))
    draft.delete()


@transaction.atomic
def dispute(project: Project, user: User, key: UUID, *, reason: str) -> Dispute:
    draft = lock_draft(project, user, key)
    if earlier := Dispute.objects.filter(annotation__draft=draft).first():
        return earlier
    if draft.annotation is None or not disagrees_with_reference(draft):
        raise Refusal("A reference can be disputed once you have been shown that it disagrees.")
    if not reason.strip():
        raise Refusal("Say why the reference is wrong.")
    draft.saw_reference = True
    _hand_in_returned(draft, user)
    return Dispute.objects.create(annotation=draft.annotation, reason=reason.strip())


@transaction.atomic
def hand_in(project: Project, user: User, key: UUID) -> None:
    """Give returned work back to the leads as it was last submitted."""
    draft = lock_draft(project, user, key)
    draft.saw_reference |= disagrees_with_reference(draft)
    _hand_in_returned(draft, user)


def _hand_in_returned(draft: Draft, user: User) -> None:
    """Returned work comes first in its annotator's queue, so to go on is to hand it in again."""
    if (annotation := draft.annotation) and annotation.state == State.RETURNED:
        latest = annotation.latest
        again = new_revision(
            latest.content,
            flags=latest.flags,
            model_written=latest.model_written,
            author=user,
            saw_reference=draft.saw_reference,
            assisted=draft.assisted,
            active_ms=draft.active_ms,
        )
        add_revision(annotation, again, state=State.SUBMITTED)
        announce_submit(draft.annotator.project, annotation)
        draft.is_pending = False
    draft.save()


def _revisions_read(draft: Draft, save: Save) -> Iterable[Revision]:
    """A repeated submit was written before the revision that it made."""
    if draft.annotation is None:
        return ()
    revisions = draft.annotation.revisions.order_by("-number")
    is_repeated = save.base != draft.version and draft.work is None
    return revisions.filter(is_latest=False) if is_repeated else revisions


def _is_stored(project: Project, draft: Draft, content: Content) -> bool:
    """A repeated submit. Returned work, though, may be handed in again as it was."""
    if draft.annotation is None or draft.annotation.state == State.RETURNED:
        return False
    return shown_content(draft.annotation.latest, project, draft.chain) == content


def _store(draft: Draft, revision: Revision) -> None:
    transaction.on_commit(partial(submitted.send, Revision, is_first=not draft.annotation_id))
    if draft.annotation:
        add_revision(draft.annotation, revision, state=State.SUBMITTED)
    else:
        annotator, chain, round = draft.annotator, draft.chain, draft.round
        complete(round=round, annotator=annotator, chain=chain, purpose=draft.purpose)
        annotation = Annotation(
            project=annotator.project,
            chain=chain,
            annotator=annotator,
            round=round,
            purpose=draft.purpose,
        )
        add_annotation(annotation, revision)
        draft.annotation = annotation
    announce_submit(draft.annotator.project, draft.annotation)
    draft.is_pending = False
    draft.clear_work()


def _earlier_descriptions(draft: Draft, content: Content) -> list[str]:
    if not content.errors:
        return []
    rows = _RECENT_ERRORS.rows(
        annotator=draft.annotator_id, chain=draft.chain_id, count=RECENT_ANNOTATIONS
    )
    own = (errors for author, errors in rows if author == draft.annotator.user_id)
    return [error["description"] for errors in own for error in json.loads(errors)]
