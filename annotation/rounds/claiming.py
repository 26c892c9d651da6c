"""Taking a place in a round, and completing it. The caller holds the annotator's row lock."""

from django.db.models import Exists, OuterRef

from accounts.refusal import Refusal
from annotation.gold.models import Result
from annotation.gold.qualifying import grade, next_qualification_item
from annotation.gold.serving import gold_is_due, next_gold_item
from annotation.projects.models import Annotator
from annotation.questions.models import Chain
from annotation.rounds.eligibility import is_admitted, places_for, rounds_of
from annotation.rounds.leases import free_places, lease_end
from annotation.rounds.models import Assignment, Purpose, Round
from annotation.rounds.standing import next_turn, with_standing


class PlaceLost(Refusal):
    """The round has no place for this work any more."""


def claim(annotator: Annotator) -> Assignment | Result | None:
    """Lease the next chain, from the oldest round that has one. A qualification goes first.

    Where a qualification has no chain left for the person, this grades it.
    """
    is_graded = Exists(Result.objects.filter(round=OuterRef("pk"), annotator=annotator))
    open_ones = rounds_of(annotator).filter(
        is_admitted(annotator), ~is_graded, state=Round.State.OPEN
    )
    rounds = sorted(
        with_standing(open_ones, annotator), key=lambda each: (not each.is_qualification, each.pk)
    )
    for round in rounds:
        if round.is_qualification:
            if item := next_qualification_item(round, annotator):
                return _extra_place(round, annotator, item.chain, Purpose.QUALIFICATION)
            return grade(round, annotator)
        if round.start is None:
            continue
        if gold_is_due(round, annotator, done=round.turns) and (item := next_gold_item(annotator)):
            return _extra_place(round, annotator, item.chain, Purpose.GOLD)
        if place := _free_place(round, annotator, start=round.start):
            return place
    # A place can be passed over, as when the claim that had it locked then failed.
    return next(filter(None, (_free_place(round, annotator, start=0) for round in rounds)), None)


def complete(*, round: Round, annotator: Annotator, chain: Chain, purpose: str) -> None:
    """Mark a person's place as done. If their lease has gone, any free place will do."""
    if round.state == Round.State.CLOSED:
        raise PlaceLost(f"{round} has closed.")
    done = {"annotator": annotator, "is_done": True, "turn": next_turn(round, annotator)}
    if round.assignments.filter(chain=chain, annotator=annotator).update(**done):
        return
    if not rounds_of(annotator).filter(is_admitted(annotator), pk=round.pk).exists():
        raise PlaceLost(f"You are no longer in the team of {round}.")
    if purpose != Purpose.DATA:
        round.assignments.create(chain=chain, purpose=purpose, **done)
        return
    for pk in places_for(annotator).filter(round=round, chain=chain).values_list("pk", flat=True):
        if free_places().filter(pk=pk).update(**done):
            return
    raise PlaceLost("Your lease on this chain has ended, and someone else has taken it.")


def _free_place(round: Round, annotator: Annotator, *, start: int) -> Assignment | None:
    places = places_for(annotator).filter(round=round, position__gte=start).order_by("position")
    unlocked = places.select_for_update(skip_locked=True, of=["self"])
    place = unlocked.select_related("chain__question").first()
    if place is None:
        return None
    place.round, place.annotator, place.leased_until = round, annotator, lease_end()
    still_free = free_places().filter(pk=place.pk)
    return place if still_free.update(annotator=annotator, leased_until=lease_end()) else None


def _extra_place(round: Round, annotator: Annotator, chain: Chain, purpose: Purpose) -> Assignment:
    return round.assignments.create(
        chain=chain, annotator=annotator, purpose=purpose, leased_until=lease_end()
    )
