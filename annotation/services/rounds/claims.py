"""Taking an assignment, and completing it. The caller holds the annotator's row lock.

This runs on every submit, so the usual case is a few statements of plain SQL. Each rarer case has a
query of its own.
"""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.models.editor import Draft
from annotation.models.gold import Result
from annotation.models.projects import Annotator
from annotation.models.questions import Chain, Question
from annotation.models.rounds import Assignment, Purpose, Round
from annotation.models.sql import Statement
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

_OPEN_ROUNDS = Statement(
    """
    SELECT round.*,
        (SELECT COALESCE(MAX(position), 0) FROM annotation_assignment
         WHERE annotator_id = %(annotator)s AND round_id = round.id),
        (SELECT COALESCE(MAX(turn), 0) FROM annotation_assignment
         WHERE annotator_id = %(annotator)s AND round_id = round.id),
        -- One that was released has the time of that as the end of its lease.
        EXISTS (
            SELECT 1 FROM annotation_assignment
            WHERE round_id = round.id AND NOT is_done
              AND leased_until IS NOT NULL AND leased_until <= %(now)s
        )
    FROM annotation_round round
    WHERE project_id = %(project)s
      AND (state = 'open' OR state = 'closed' AND kind = 'qualification' AND EXISTS (
        -- Whoever has begun a qualification may finish it after it has closed.
        SELECT round_id FROM annotation_draft
        WHERE round_id = round.id AND annotator_id = %(annotator)s
        UNION SELECT round_id FROM annotation_skip
        WHERE round_id = round.id AND annotator_id = %(annotator)s
        EXCEPT SELECT round_id FROM annotation_result
        WHERE round_id = round.id AND annotator_id = %(annotator)s
      ))
      AND EXISTS (
        SELECT 1 FROM annotation_membership
        WHERE project_id = %(project)s AND user_id = %(user)s AND roles LIKE '%%,annotator,%%'
      )
    ORDER BY kind <> 'qualification', id
    """,
    Round,
)
# As `assignments_for`, but leaving reservations alone.
_LOCK_NEXT = Statement(
    """
    SELECT assignment.*, chain.*, question.*
    FROM annotation_assignment assignment
    JOIN annotation_chain chain ON chain.id = assignment.chain_id
    JOIN annotation_question question ON question.id = chain.question_id
    WHERE assignment.id = (
        SELECT id FROM annotation_assignment free
        WHERE round_id = %(round)s AND position >= %(reached)s AND NOT is_done AND purpose = 'data'
          AND (annotator_id IS NULL OR leased_until < %(now)s)
          AND NOT EXISTS (
            SELECT 1 FROM annotation_annotation
            WHERE chain_id = free.chain_id AND annotator_id = %(annotator)s
            UNION ALL SELECT 1 FROM annotation_skip
            WHERE chain_id = free.chain_id AND annotator_id = %(annotator)s
            UNION ALL SELECT 1 FROM annotation_assignment
            WHERE chain_id = free.chain_id AND annotator_id = %(annotator)s
          )
        ORDER BY position LIMIT 1
        FOR UPDATE SKIP LOCKED
    )
    """,
    *(Assignment, Chain, Question),
)
_LEASE = Statement("""
    UPDATE annotation_assignment
    SET annotator_id = %(annotator)s, leased_until = %(end)s, is_reserved = %(is_reserved)s
    WHERE id = %(id)s
    RETURNING id
""")
_COMPLETE = Statement("""
    UPDATE annotation_assignment SET is_done = true, is_reserved = false, turn = 1 + (
        SELECT COALESCE(MAX(turn), 0) FROM annotation_assignment
        WHERE annotator_id = %(annotator)s AND round_id = %(round)s
    )
    WHERE chain_id = %(chain)s AND annotator_id = %(annotator)s AND round_id = %(round)s
    RETURNING id
""")


class AssignmentLost(Refusal):
    """The round has no assignment for this work any more."""


@dataclass(frozen=True)
class _Standing:
    """How far a person has come in a round."""

    round: Round
    # The furthest position that they have been served.
    reached: int
    done: int
    # Some assignment has come free again.
    has_freed: bool


def claim(annotator: Annotator) -> Assignment | Result | None:
    """Lease the next chain, from the oldest round that has one. A qualification goes first.

    Where a qualification has no chain left for the person, this grades it.
    """
    if annotator.hired_for_id and not has_room(annotator):
        return None
    standings = _open_rounds(annotator)
    for standing in standings:
        if (round := standing.round).is_qualification:
            if item := next_qualification_item(round, annotator):
                return _lease_gold(round, annotator, item.chain, Purpose.QUALIFICATION)
            return grade(round, annotator)
        if assignment := _lock_next(standing, annotator):
            return _lease_it_or_gold(assignment, round, annotator, done=standing.done)
    # What is left was passed over, as when the claim that had it locked failed, or is reserved.
    for standing in standings:
        if assignment := _lock_first(standing.round, annotator, Q()):
            return _lease_it_or_gold(assignment, standing.round, annotator, done=standing.done)
    return None


def reserve(annotator: Annotator, in_hand: Draft) -> Assignment | None:
    """Lease the chain that `claim` would give once this draft is submitted.

    None if some other page has to come first: a qualification's, or the guidelines.
    """
    if annotator.hired_for_id and not has_room(annotator):
        return None
    for standing in _open_rounds(annotator):
        round = standing.round
        if round.is_qualification or round.guidelines_version > annotator.guidelines_read:
            return None
        if assignment := _lock_next(standing, annotator):
            done = standing.done + (in_hand.round_id == round.pk)
            return _lease_it_or_gold(assignment, round, annotator, done=done, is_reserved=True)
    return None


def next_round(annotator: Annotator) -> Round | None:
    """The round that `claim` would serve from. This leases nothing, and needs no lock."""
    free = assignments_for(annotator)
    rounds = (standing.round for standing in _open_rounds(annotator))
    return next((r for r in rounds if r.is_qualification or free.filter(round=r).exists()), None)


def complete(*, round: Round, annotator: Annotator, chain: Chain, purpose: str) -> None:
    """Mark a person's assignment as done. If their lease has gone, any free one will do."""
    _check_is_running(round)
    own = {"round": round.pk, "annotator": annotator.pk, "chain": chain.pk}
    if not _COMPLETE.rows(**own):
        _lease_again(round, annotator, chain, purpose)
        _COMPLETE.rows(**own)


def _lease_again(round: Round, annotator: Annotator, chain: Chain, purpose: str) -> None:
    _check_may_work(round, annotator, chain)
    if purpose != Purpose.DATA:
        round.assignments.create(chain=chain, purpose=purpose, annotator=annotator)
        return
    others = assignments_for(annotator).filter(round=round, chain=chain)
    for pk in others.order_by("is_reserved").values_list("pk", flat=True):
        if free_assignments().filter(pk=pk).update(annotator=annotator):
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


def _open_rounds(annotator: Annotator) -> list[_Standing]:
    """The rounds that the person may work in now, in the order in which they serve."""
    rows = _OPEN_ROUNDS.rows(
        project=annotator.project_id,
        annotator=annotator.pk,
        user=annotator.user_id,
        now=timezone.now(),
    )
    standings = [_Standing(*row) for row in rows]
    if not annotator.hired_for_id and all(_is_open_to_all(each.round) for each in standings):
        return standings
    is_graded = Exists(Result.objects.filter(round=OuterRef("pk"), annotator=annotator))
    admitting = rounds_of(annotator).filter(is_admitted(annotator), ~is_graded)
    admitted = set(admitting.values_list("pk", flat=True))
    return [each for each in standings if each.round.pk in admitted]


def _is_open_to_all(round: Round) -> bool:
    return round.is_for_everyone and not (round.qualification_id or round.is_qualification)


def _lock_next(standing: _Standing, annotator: Annotator) -> Assignment | None:
    """Someone far ahead of the team leaves a long trail of chains that wait for a second opinion.

    So behind the furthest that they have reached, only assignments that came free again are read.
    """
    round, reached, now = standing.round, standing.reached, timezone.now()
    if standing.has_freed:
        behind = Q(position__lt=reached, leased_until__isnull=False, leased_until__lte=now)
        if freed := _lock_first(round, annotator, behind):
            return freed
    row = _LOCK_NEXT.first(round=round.pk, annotator=annotator.pk, reached=reached, now=now)
    if row is None:
        return None
    assignment: Assignment = row[0]
    assignment.chain, assignment.chain.question = row[1:]
    return assignment


def _lock_first(round: Round, annotator: Annotator, where: Q) -> Assignment | None:
    free = assignments_for(annotator).filter(where, round=round).order_by("position")
    return (
        free.select_for_update(skip_locked=True, of=["self"])
        .select_related("chain__question")
        .first()
    )


def _lease_it_or_gold(
    assignment: Assignment,
    round: Round,
    annotator: Annotator,
    *,
    done: int,
    is_reserved: bool = False,
) -> Assignment:
    assignment.suggestion = suggestion_for(round, annotator, assignment.chain, done=done)
    if gold_is_due(round, annotator, done=done):
        item, suggestion = gold_like(round, annotator, assignment.suggestion)
        if item:
            gold = _lease_gold(round, annotator, item.chain, Purpose.GOLD, is_reserved=is_reserved)
            gold.suggestion = suggestion
            return gold
    assignment.round, assignment.annotator = round, annotator
    assignment.leased_until, assignment.is_reserved = (end := lease_end()), is_reserved
    _LEASE.rows(id=assignment.pk, annotator=annotator.pk, end=end, is_reserved=is_reserved)
    return assignment


def _lease_gold(
    round: Round, annotator: Annotator, chain: Chain, purpose: Purpose, *, is_reserved: bool = False
) -> Assignment:
    return round.assignments.create(
        chain=chain,
        annotator=annotator,
        purpose=purpose,
        leased_until=lease_end(),
        is_reserved=is_reserved,
    )


def _check_is_running(round: Round) -> None:
    if round.state == Round.State.CLOSED and not round.is_qualification:
        raise AssignmentLost(f"{round} has closed.")
