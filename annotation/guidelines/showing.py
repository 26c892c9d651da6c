"""Showing one person's annotation to the team, in the guidelines or in a note."""

from django.db.models import Exists, OuterRef, Q

from accounts.refusal import Refusal
from annotation.guidelines.models import Example
from annotation.notes.models import Note
from annotation.questions.models import Chain
from annotation.rounds.models import Round


def check_can_show(chain: Chain) -> None:
    unfinished = Round.objects.exclude(state=Round.State.CLOSED)
    uses = Q(pk__in=chain.assignments.values("round")) | Q(pk__in=chain.annotations.values("round"))
    if round := unfinished.filter(uses | Q(gold_items__chain=chain)).first():
        raise Refusal(
            f"This chain is part of {round}. The team may see work on it once that round is closed."
        )


def is_shown(chain: OuterRef) -> Q:
    """Nobody can judge such a chain blind, so it joins no round and is never served as gold."""
    pinned = Example.objects.filter(revision__annotation__chain=chain)
    told = Note.objects.filter(annotation__chain=chain, annotator=None)
    return Q(Exists(pinned)) | Q(Exists(told))
