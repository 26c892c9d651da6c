"""Taking an assignment, and completing it. The caller holds the annotator's row lock.

This runs on every submit, and Django takes longer to build a subquery than the database takes to
answer it. So the usual case asks little, and each rarer one has a query of its own.
"""

from typing import Any

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from annotation.models.editor import Draft
from annotation.models.expressions import has_row, highest
from annotation.models.gold import Result
from annotation.models.projects import Annotator, Role
from annotation.models.questions import Chain
from annotation.models.rounds import Assignment, Purpose, Round, Skip
from annotation.services.assignments import (
    assignments_for,
    free_assignments,
    is_admitted,
    lease_end,
    rounds_of,
)
from annotation.services.gold import gold_is_due
from annotation.services.qualifications import grade, next_qualification_item
from annotation.services.rounds.quota import has_room
from annotation.services.suggestions.serving import gold_like, suggestion_for
from refusals import Refusal

_TAKEN = "Your lease on this chain has ended, and someone else has taken it."


class AssignmentLost(Refusal):
    """The round has no assignment for this work any more."""


def claim(annotator: Annotator) -> Assignment | Result | None:
    """Lease the next chain, from the oldest round that has one. A qualification goes first.

    Where a qualification has no chain left for the person, this grades it.
    """
    if annotator.hired_for_id and not has_room(annotator):
        return None
    tried = []
    for round in _open_rounds(annotator):
        if round.is_qualification:
            if item := next_qualification_item(round, annotator):
                return _lease_gold(round, annotator, item.chain, Purpose.QUALIFICATION)
            return grade(round, annotator)
        tried.append(round)
        if (assignment := _lock_next(round, annotator)) is None:
            continue
        return _lease_it_or_gold(assignment, round, annotator)
    # An assignment can be passed over, as when the claim that had it locked then failed.
    for round in tried:
        if assignment := _lock_first(round, annotator, Q()):
            return _lease_it_or_gold(assignment, round, annotator)
    return None


def next_round(annotator: Annotator) -> Round | None:
    """The round that `claim` would serve from. This leases nothing, and needs no lock."""
    free = assignments_for(annotator)
    rounds: list[Round] = _open_rounds(annotator)
    return next((r for r in rounds if r.is_qualification or free.filter(round=r).exists()), None)


def complete(*, round: Round, annotator: Annotator, chain: Chain, purpose: str) -> None:
    """Mark a person's assignment as done. If their lease has gone, any free one will do."""
    _check_is_running(round)
    turn = highest(Assignment, "turn", annotator=annotator.pk, round=round.pk) + 1
    done = {"annotator": annotator, "is_done": True, "turn": turn}
    if Assignment.objects.filter(round=round, chain=chain, annotator=annotator).update(**done):
        return
    _check_may_work(round, annotator, chain)
    if purpose != Purpose.DATA:
        round.assignments.create(chain=chain, purpose=purpose, **done)
        return
    others = assignments_for(annotator).filter(round=round, chain=chain)
    for pk in others.values_list("pk", flat=True):
        if free_assignments().filter(pk=pk).update(**done):
            return
    raise AssignmentLost(_TAKEN)


def why_lost(*, round: Round, annotator: Annotator, chain: Chain, purpose: str) -> str | None:
    """What `complete` would now say to someone who holds no lease. None if it would succeed."""
    try:
        _check_may_work(round, annotator, chain)
    except AssignmentLost as lost:
        return str(lost)
    is_free = assignments_for(annotator).filter(round=round, chain=chain).exists
    return None if purpose != Purpose.DATA or is_free() else _TAKEN


def _check_may_work(round: Round, annotator: Annotator, chain: Chain) -> None:
    if Chain.objects.filter(pk=chain.pk, is_archived=True).exists():
        raise AssignmentLost("A lead has archived this chain, so it needs no annotation.")
    # Read again: it may be the round's closing that has just ended the lease.
    current = rounds_of(annotator).filter(is_admitted(annotator), pk=round.pk).first()
    if current is None:
        raise AssignmentLost(f"You are no longer in the team of {round}.")
    _check_is_running(current)
    if current.is_qualification and current.results.filter(annotator=annotator).exists():
        raise AssignmentLost(f"You have been given your result in {round}.")
    if annotator.hired_for_id and not has_room(annotator):
        raise AssignmentLost("Your lease on this chain has ended, and you have all your chains.")


def _open_rounds(annotator: Annotator) -> list[Any]:
    """The rounds that the person may work in now, each with how far they have come in it."""
    # One that was released has the time of that as the end of its lease.
    freed = Assignment.objects.filter(
        round=OuterRef("pk"),
        is_done=False,
        leased_until__isnull=False,
        leased_until__lte=timezone.now(),
    )
    # Whoever has begun a qualification may finish it after it has closed.
    own: dict[str, F | int] = {"round": F("pk"), "annotator": annotator.pk}
    is_half_way = Q(
        ~has_row(Result, **own),
        has_row(Draft, **own) | has_row(Skip, **own),
        kind=Round.Kind.QUALIFICATION,
        state=Round.State.CLOSED,
    )
    rounds = Round.objects.filter(
        Q(state=Round.State.OPEN) | is_half_way,
        project=annotator.project_id,
        project__memberships__user=annotator.user_id,
        project__memberships__roles__has=Role.ANNOTATOR,
    ).annotate(
        reached=highest(Assignment, "position", annotator=annotator.pk, round=F("pk")),
        turns=highest(Assignment, "turn", annotator=annotator.pk, round=F("pk")),
        has_freed=Exists(freed),
    )
    in_order = sorted(rounds, key=lambda each: (not each.is_qualification, each.pk))
    if not annotator.hired_for_id and all(_is_open_to_all(each) for each in in_order):
        return in_order
    is_graded = Exists(Result.objects.filter(round=OuterRef("pk"), annotator=annotator))
    admitting = rounds_of(annotator).filter(is_admitted(annotator), ~is_graded)
    admitted = set(admitting.values_list("pk", flat=True))
    return [each for each in in_order if each.pk in admitted]


def _is_open_to_all(round: Round) -> bool:
    return round.is_for_everyone and not (round.qualification_id or round.is_qualification)


def _lock_next(round: Any, annotator: Annotator) -> Assignment | None:
    """Someone far ahead of the team leaves a long trail of chains that wait for a second opinion.

    So behind the furthest that they have reached, only assignments that came free again are read.
    """
    behind = Q(position__lt=round.reached, leased_until__isnull=False)
    if round.has_freed and (assignment := _lock_first(round, annotator, behind)):
        return assignment
    return _lock_first(round, annotator, Q(position__gte=round.reached))


def _lock_first(round: Round, annotator: Annotator, where: Q) -> Assignment | None:
    free = assignments_for(annotator).filter(where, round=round).order_by("position")
    return (
        free.select_for_update(skip_locked=True, of=["self"])
        .select_related("chain__question")
        .first()
    )


def _lease_it_or_gold(assignment: Assignment, round: Any, annotator: Annotator) -> Assignment:
    assignment.suggestion = suggestion_for(round, annotator, assignment.chain, done=round.turns)
    if gold_is_due(round, annotator, done=round.turns):
        item, suggestion = gold_like(round, annotator, assignment.suggestion)
        if item:
            gold = _lease_gold(round, annotator, item.chain, Purpose.GOLD)
            gold.suggestion = suggestion
            return gold
    return _lease(assignment, round, annotator)


def _lease(assignment: Assignment, round: Round, annotator: Annotator) -> Assignment:
    assignment.round, assignment.annotator, assignment.leased_until = round, annotator, lease_end()
    assignment.save(update_fields=["annotator", "leased_until"])
    return assignment


def _lease_gold(round: Round, annotator: Annotator, chain: Chain, purpose: Purpose) -> Assignment:
    return round.assignments.create(
        chain=chain, annotator=annotator, purpose=purpose, leased_until=lease_end()
    )


def _check_is_running(round: Round) -> None:
    if round.state == Round.State.CLOSED and not round.is_qualification:
        raise AssignmentLost(f"{round} has closed.")
