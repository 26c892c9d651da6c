"""Taking a place in a round, and completing it. The caller holds the annotator's row lock."""

from typing import Any, cast

from django.db.models import Exists, OuterRef, Q

from accounts.refusal import Refusal
from annotation.gold.models import Result
from annotation.gold.qualifying import grade, next_qualification_item
from annotation.gold.serving import gold_is_due, next_gold_item
from annotation.projects.models import Annotator
from annotation.questions.models import Chain
from annotation.rounds.eligibility import is_admitted, places_for, rounds_of
from annotation.rounds.leases import free_places, lease_end
from annotation.rounds.models import Assignment, Purpose, Round
from annotation.rounds.progress import count_of


def claim(annotator: Annotator) -> Assignment | Result | None:
    """Lease the next chain, from the oldest round that has one. A qualification goes first.

    Where a qualification has no chain left for the person, this grades it.
    """
    is_graded = Exists(Result.objects.filter(round=OuterRef("pk"), annotator=annotator))
    has_place = Exists(places_for(annotator).filter(round=OuterRef("pk")))
    done = Assignment.objects.filter(round=OuterRef("pk"), annotator=annotator, is_done=True)
    rounds = (
        rounds_of(annotator)
        .filter(is_admitted(annotator), state=Round.State.OPEN)
        .filter(Q(~is_graded, kind=Round.Kind.QUALIFICATION) | has_place)
        .annotate(own_done=count_of(done))
    )
    for round in sorted(rounds, key=lambda round: (not round.is_qualification, round.pk)):
        if round.is_qualification:
            if item := next_qualification_item(round, annotator):
                return _extra_place(round, annotator, item.chain, Purpose.QUALIFICATION)
            return grade(round, annotator)
        is_due = gold_is_due(round, annotator, done=cast(Any, round).own_done)
        if is_due and (item := next_gold_item(annotator)):
            return _extra_place(round, annotator, item.chain, Purpose.GOLD)
        if place := _free_place(round, annotator):
            return place
    return None


def complete(*, round: Round, annotator: Annotator, chain: Chain, purpose: str) -> None:
    """Mark a person's place as done. If their lease has gone, a place that is still free will do."""
    if round.assignments.filter(chain=chain, annotator=annotator).update(is_done=True):
        return
    running = [Round.State.OPEN, Round.State.PAUSED]
    if not rounds_of(annotator).filter(pk=round.pk, state__in=running).exists():
        raise Refusal(f"{round} has closed, or you are no longer in its team.")
    if purpose != Purpose.DATA:
        round.assignments.create(chain=chain, annotator=annotator, purpose=purpose, is_done=True)
        return
    for pk in places_for(annotator).filter(round=round, chain=chain).values_list("pk", flat=True):
        if free_places().filter(pk=pk).update(annotator=annotator, is_done=True):
            return
    raise Refusal("Your lease on this chain has ended, and someone else has taken it.")


def _free_place(round: Round, annotator: Annotator) -> Assignment | None:
    places = places_for(annotator).filter(round=round).select_related("chain__question")
    place = places.select_for_update(skip_locked=True, of=["self"]).order_by("position").first()
    lease = {"annotator": annotator, "leased_until": lease_end()}
    if place is None or not free_places().filter(pk=place.pk).update(**lease):
        return None
    place.round, place.annotator = round, annotator
    return place


def _extra_place(round: Round, annotator: Annotator, chain: Chain, purpose: Purpose) -> Assignment:
    return round.assignments.create(
        chain=chain, annotator=annotator, purpose=purpose, leased_until=lease_end()
    )
