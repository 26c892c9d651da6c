"""What an annotator works on next: returned work, then the chain in hand, then a new one."""

from typing import Any, cast

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import User
from annotation.editor.models import Draft
from annotation.gold.models import Result
from annotation.prepared import prepared
from annotation.projects.models import Annotator, Project
from annotation.rounds.claiming import claim
from annotation.rounds.leases import renew
from annotation.rounds.models import Assignment, Round

# A result is that of a qualification which the person has just finished.
Next = Draft | Result | None


@transaction.atomic
def next_for(project: Project, user: User) -> Next:
    annotator = project.annotators.select_for_update(no_key=True).get(user=user)
    following = take_next(annotator)
    if isinstance(following, Draft):
        renew(annotator=annotator, chain=following.chain)
    return following


def take_next(annotator: Annotator) -> Next:
    """The caller holds the annotator's row lock."""
    pending = _pending(annotator)
    for each in pending:
        each.annotator = annotator
    returned = [draft for draft in pending if draft.annotation_id]
    # A claim at the moment that its round closed can outlast the release of that round's places.
    in_hand = [each for each in pending if each.is_held and each.round.state != Round.State.CLOSED]
    if waiting := returned or in_hand:
        return cast(Draft, waiting[0])

    place = claim(annotator)
    if not isinstance(place, Assignment):
        return place
    # A chain whose lease was lost comes back with what was typed.
    earlier = (draft for draft in pending if draft.chain_id == place.chain_id)
    draft: Draft = next(earlier, None) or Draft(annotator=annotator, chain=place.chain)
    draft.round, draft.purpose = place.round, place.purpose
    draft.save()
    return draft


@prepared
def _pending(annotator: Annotator) -> QuerySet[Any]:
    held = Assignment.objects.filter(chain=OuterRef("chain"), annotator=annotator, is_done=False)
    drafts = Draft.objects.filter(annotator=annotator, is_pending=True).order_by("pk")
    return drafts.annotate(is_held=Exists(held)).select_related("round", "chain__question")
