"""Taking a place in a round, and completing it. The caller holds the annotator's row lock."""

from django.db.models import Case, Exists, OuterRef, When

from accounts.refusal import Refusal
from annotation.gold.models import Result
from annotation.gold.qualifying import grade, next_qualification_item
from annotation.gold.serving import gold_for, gold_is_due, next_gold_item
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
    # Asked here, so that a turn for gold costs no more statements once the gold has run out.
    has_gold = Case(When(gold_every=None, then=False), default=Exists(gold_for(annotator)))
    rounds = sorted(
        with_standing(open_ones, annotator).annotate(has_gold=has_gold),
        key=lambda each: (not each.is_qualification, each.pk),
    )
    for round in rounds:
        if round.is_qualification:
            if item := next_qualification_item(round, annotator):
                return _extra_place(round, annotator, item.chain, Purpose.QUALIFICATION)
            return grade(round, annotator)
        if round.start is None:
            continue
        is_gold_turn = round.has_gold and gold_is_due(round, annotator, done=round.turns)
        if is_gold_turn and (item := next_gold_item(annotator)):
            return _extra_place(round, annotator, item.chain, Purpose.GOLD)
        if place := _free_place([round], annotator, start=round.start):
            return place
    # A place can be passed over, as when the claim that had it locked then failed.
    return _free_place(rounds, annotator, start=0)


def complete(*, round: Round, annotator: Annotator, chain: Chain, purpose: str) -> None:
    """Mark a person's place as done. If their lease has gone, any free place will do."""
    _check_is_running(round)
    done = {"annotator": annotator, "is_done": True, "turn": next_turn(round, annotator)}
    if round.assignments.filter(chain=chain, annotator=annotator).update(**done):
        return
    # Read again: it may be the round's closing that has just ended the lease.
    current = rounds_of(annotator).filter(is_admitted(annotator), pk=round.pk).first()
    if current is None:
        raise PlaceLost(f"You are no longer in the team of {round}.")
    _check_is_running(current)
    if purpose != Purpose.DATA:
        round.assignments.create(chain=chain, purpose=purpose, **done)
        return
    for pk in places_for(annotator).filter(round=round, chain=chain).values_list("pk", flat=True):
        if free_places().filter(pk=pk).update(**done):
            return
    raise PlaceLost("Your lease on this chain has ended, and someone else has taken it.")


def _check_is_running(round: Round) -> None:
    if round.state == Round.State.CLOSED:
        raise PlaceLost(f"{round} has closed.")


def _free_place(rounds: list[Round], annotator: Annotator, *, start: int) -> Assignment | None:
    places = places_for(annotator).filter(round__in=rounds, position__gte=start)
    unlocked = places.order_by("round", "position").select_for_update(skip_locked=True, of=["self"])
    place = unlocked.select_related("chain__question").first()
    if place is None:
        return None
    place.round = next(round for round in rounds if round.pk == place.round_id)
    place.annotator, place.leased_until = annotator, lease_end()
    still_free = free_places().filter(pk=place.pk)
    return place if still_free.update(annotator=annotator, leased_until=lease_end()) else None


def _extra_place(round: Round, annotator: Annotator, chain: Chain, purpose: Purpose) -> Assignment:
    return round.assignments.create(
        chain=chain, annotator=annotator, purpose=purpose, leased_until=lease_end()
    )
