"""Saving work in hand, without one tab overwriting another."""

from typing import Annotated
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from pydantic import BaseModel, Field

from accounts.models import User
from accounts.refusal import Refusal
from annotation.annotations.entering import Work
from annotation.editor.models import Draft
from annotation.projects.models import Project
from annotation.rounds.leases import lease_end
from annotation.rounds.models import Assignment

Version = Annotated[int, Field(ge=0, lt=2**30)]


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
        event = "changed in another tab" if draft.work else "submitted or reviewed"
        super().__init__(f"This chain has been {event} since this page was loaded.")
        self.version = draft.version


def drafts_of(project: Project, user: User) -> QuerySet[Draft]:
    own = Draft.objects.filter(annotator__project=project, annotator__user=user)
    return own.select_related("annotator", "round", "chain__question")


def lock_draft(project: Project, user: User, key: UUID) -> Draft:
    """Lock the annotator too, so that one person's tabs take turns."""
    same_question = Draft.objects.filter(
        annotator=OuterRef("annotator"), chain__question=OuterRef("chain__question")
    )
    drafts = drafts_of(project, user).annotate(
        saw_it_elsewhere=Exists(same_question.filter(saw_reference=True))
    )
    draft = drafts.select_for_update(of=["self", "annotator"], no_key=True).filter(key=key).first()
    if draft is None:
        raise Refusal("You have skipped this chain, or it is not yours.")
    draft.saw_reference |= draft.saw_it_elsewhere
    draft.annotator.project = project
    return draft


@transaction.atomic
def save_draft(project: Project, user: User, key: UUID, save: Save) -> Draft:
    """Store the work and the time, and renew the lease."""
    draft = lock_draft(project, user, key)
    take(draft, save)
    draft.save()
    held = Assignment.objects.filter(chain=draft.chain, annotator=draft.annotator, is_done=False)
    held.update(leased_until=lease_end())
    return draft


def take(draft: Draft, save: Save) -> None:
    """Put a save into a locked draft, unless it would overwrite what its tab has not seen."""
    draft.active_ms = max(draft.active_ms, save.active_ms)
    if save.work is None:
        return
    # A tab may be ahead of what it knows, when the reply to its last save was lost.
    follows_itself = save.tab == draft.tab and save.version >= draft.version
    if save.base != draft.version and not follows_itself:
        raise Stale(draft)
    if draft.annotation and not draft.annotation.is_open_to_its_annotator:
        raise Refusal("A lead has reviewed this annotation, so it can no longer be changed.")
    draft.work, draft.tab = save.work.model_dump(), save.tab
    draft.version = max(save.version, draft.version)


def current_work(draft: Draft) -> Work:
    if draft.work:
        return Work.model_validate(draft.work)
    if draft.annotation:
        return Work.of(draft.annotation.latest.content)
    return Work.starting_from(draft.chain)
