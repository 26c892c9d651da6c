"""An annotator's drafts: which comes next, and saving one without a tab overwriting another."""

from typing import Annotated
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from accounts.models import User
from annotation.models.annotations import Revision
from annotation.models.editor import Draft
from annotation.models.gold import Result
from annotation.models.projects import Annotator, Project
from annotation.models.questions import Chain, Question
from annotation.models.rounds import Round
from annotation.models.sql import Statement, save_row
from annotation.rules.corrections import steps_of
from annotation.services.annotations.work import Work, original_of, shown_content
from annotation.services.assignments import renew
from annotation.services.editor.queue import Queue
from annotation.services.rounds.claims import why_lost
from refusals import Refusal

Version = Annotated[int, Field(ge=0, lt=2**30)]

# A result is that of a qualification which the person has just finished.
Next = Draft | Result | None
# PostgreSQL locks the rows in the order given, which is that of `services.annotations.writes`.
_LOCK = Statement(
    """
    SELECT draft.*, annotator.*, round.*, chain.*, question.*,
        -- The annotator has been shown the reference on some chain of the same question.
        EXISTS (
            SELECT 1 FROM annotation_draft
            WHERE annotator_id = annotator.id AND saw_reference
              AND chain_id IN (SELECT id FROM annotation_chain WHERE question_id = question.id)
        )
    FROM annotation_draft draft
    JOIN annotation_annotator annotator ON annotator.id = draft.annotator_id
    JOIN annotation_round round ON round.id = draft.round_id
    JOIN annotation_chain chain ON chain.id = draft.chain_id
    JOIN annotation_question question ON question.id = chain.question_id
    WHERE draft.key = %(key)s
      AND annotator.project_id = %(project)s AND annotator.user_id = %(user)s
    FOR NO KEY UPDATE OF annotator, question, draft
    """,
    *(Draft, Annotator, Round, Chain, Question),
)


class Save(BaseModel):
    """What the editor sends, to save or to submit."""

    # None reports only the time.
    work: Work | None = None
    tab: str = Field(pattern=r"^[\w-]{1,40}$")
    # The version that this tab last had from the server, and the one that it has made since.
    base: Version
    version: Version
    # In all, not since the last save, so that a save that is repeated adds nothing.
    active_ms: int = Field(default=0, ge=0, lt=2**40)
    confirmed: list[str] = []


class Stale(Refusal):
    def __init__(self, draft: Draft) -> None:
        event = "changed in another tab" if draft.tab else "submitted, reviewed or edited"
        super().__init__(f"This chain has been {event} since this page was loaded.")
        self.version = draft.version


def drafts_of(project: Project, user: User) -> QuerySet[Draft]:
    own = Draft.objects.filter(annotator__project=project, annotator__user=user)
    return own.select_related("annotator", "round", "chain__question")


def lock_draft(project: Project, user: User, key: UUID) -> Draft:
    """Lock its annotator, so that one person's tabs take turns, and then its question."""
    if (row := _LOCK.first(key=key, project=project.pk, user=user.pk)) is None:
        raise Refusal("You have skipped this chain, or it is not yours.")
    draft: Draft = row[0]
    draft.annotator, draft.round, draft.chain, draft.chain.question, saw_it_elsewhere = row[1:]
    draft.saw_reference |= bool(saw_it_elsewhere)
    draft.annotator.project = project
    if draft.annotation_id:
        # Not joined above, which would read it as it was before the wait for the locks.
        revisions = Revision.objects.select_related("annotation__dispute")
        latest = revisions.get(annotation=draft.annotation_id, is_latest=True)
        draft.annotation = latest.annotation
        draft.annotation.latest = latest
    return draft


@transaction.atomic
def save_draft(project: Project, user: User, key: UUID, save: Save) -> str | None:
    """Store the work and the time, and renew the lease. If that is lost, say how."""
    draft = lock_draft(project, user, key)
    apply_save(draft, save)
    save_row(draft)
    return renew_lease(draft)


def renew_lease(draft: Draft) -> str | None:
    """If the draft can no longer be submitted, say why."""
    if draft.annotation_id or renew(draft):
        return None
    annotator, chain = draft.annotator, draft.chain
    return why_lost(round=draft.round, annotator=annotator, chain=chain, purpose=draft.purpose)


def lost_before(draft: Draft) -> str | None:
    """For a chain not yet begun: why the one before it was left unsubmitted, if it was lost."""
    if draft.version or draft.annotation_id:
        return None
    # Not one that was only reserved.
    begun = draft.annotator.drafts.filter(Q(work__isnull=False) | Q(annotation__isnull=False))
    before = begun.filter(pk__lt=draft.pk).order_by("pk").last()
    return renew_lease(before) if before and before.work else None


def apply_save(draft: Draft, save: Save) -> None:
    """Put a save into a locked draft, unless it would overwrite what its tab has not seen."""
    draft.active_ms = max(draft.active_ms, save.active_ms)
    if save.work is None:
        return
    if not is_current(draft, save):
        raise Stale(draft)
    if draft.annotation and not draft.annotation.is_open_to_its_annotator:
        raise Refusal("A lead has reviewed this annotation, so it can no longer be changed.")
    # A correction's steps that were left out must not come back as an empty list.
    draft.work, draft.tab = save.work.model_dump(exclude_unset=True), save.tab
    draft.version = max(save.version, draft.version)


def is_current(draft: Draft, save: Save) -> bool:
    # A tab may be ahead of what it knows, when the reply to its last save was lost.
    follows_itself = save.tab == draft.tab and save.version >= draft.version
    return save.base == draft.version or follows_itself


def current_work(draft: Draft) -> Work:
    """What the editor shows: what was typed, unless a review has overtaken it."""
    if draft.work and (draft.annotation is None or draft.annotation.is_open_to_its_annotator):
        work = Work.model_validate(draft.work)
        correction = work.correction
        if correction and correction.text and "steps" not in correction.model_fields_set:
            original = original_of(draft.annotator.project, draft.chain)
            correction.steps = steps_of(original, correction.text)
        return work
    project = draft.annotator.project
    if draft.annotation:
        return Work.of(shown_content(draft.annotation.latest, project, draft.chain))
    return Work.starting_from(project, draft.chain)


@transaction.atomic
def next_for(project: Project, user: User) -> Next:
    annotator = project.annotators.select_for_update(no_key=True).get(user=user)
    following = Queue(annotator).take_next()
    if isinstance(following, Draft):
        renew(following)
    return following


@transaction.atomic
def reserve_after(project: Project, user: User, key: UUID) -> Draft | None:
    """The draft that the page may show as soon as the one with this key is sent off."""
    annotator = project.annotators.select_for_update(no_key=True).get(user=user)
    return Queue(annotator).reserve_after(key)
