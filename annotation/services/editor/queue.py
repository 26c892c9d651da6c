"""What an annotator gets next: returned work, the chain in hand, the reserved one, a new one."""

from uuid import UUID

from annotation.models.editor import Draft
from annotation.models.gold import Result
from annotation.models.projects import Annotator
from annotation.models.rounds import Assignment, Purpose, Round
from annotation.models.sql import Statement, save_row
from annotation.services.assignments import take_up
from annotation.services.rounds.claims import claim, reserve
from annotation.services.suggestions.serving import offer

_PENDING = Statement(
    """
    SELECT draft.*, round.*,
        -- Null where the lease has gone.
        (SELECT is_reserved FROM annotation_assignment
         WHERE chain_id = draft.chain_id AND annotator_id = draft.annotator_id AND NOT is_done)
    FROM annotation_draft draft
    JOIN annotation_round round ON round.id = draft.round_id
    WHERE draft.annotator_id = %(annotator)s AND draft.is_pending
      AND NOT (SELECT is_archived FROM annotation_chain WHERE id = draft.chain_id)
    ORDER BY draft.annotation_id IS NULL, draft.id
    """,
    *(Draft, Round),
)


class Queue:
    """One person's pending drafts. The caller holds the annotator's row lock."""

    def __init__(self, annotator: Annotator) -> None:
        self._annotator = annotator
        # Returned work, and then the drafts whose lease the person holds.
        self._in_hand: list[Draft] = []
        self._reserved: list[Draft] = []
        self._by_chain: dict[int, Draft] = {}
        for draft, round, is_reserved in _PENDING.rows(annotator=annotator.pk):
            draft.annotator, draft.round = annotator, round
            self._by_chain[draft.chain_id] = draft
            if draft.annotation_id:
                self._in_hand.append(draft)
            elif is_reserved:
                # A paused round gives nobody a new chain.
                if round.state == Round.State.OPEN:
                    self._reserved.append(draft)
            elif is_reserved is not None and not _has_ended(draft):
                self._in_hand.append(draft)

    def take_next(self) -> Draft | Result | None:
        while not self._in_hand and self._reserved:
            if take_up(draft := self._reserved.pop(0)):
                self._in_hand.append(draft)
        if not self._in_hand:
            claimed = claim(self._annotator)
            if not isinstance(claimed, Assignment):
                return claimed
            self._in_hand.append(self._draft_for(claimed))
        return self._in_hand[0]

    def reserve_after(self, key: UUID) -> Draft | None:
        """None unless that draft is all that the person has in hand, and is new work."""
        if [draft.key for draft in self._in_hand] != [key]:
            return None
        [shown] = self._in_hand
        if shown.annotation_id or shown.purpose == Purpose.QUALIFICATION:
            return None
        if not self._reserved and (assignment := reserve(self._annotator, shown)):
            self._reserved.append(self._draft_for(assignment))
        return next(iter(self._reserved), None)

    def _draft_for(self, assignment: Assignment) -> Draft:
        # A chain whose lease was lost comes back with what was typed.
        draft = self._by_chain.get(assignment.chain_id) or Draft(annotator=self._annotator)
        if draft.pk and draft.round_id != assignment.round_id:
            # It was begun under another round's rules, so it is in neither of this one's groups.
            draft.suggestion = None
        draft.chain, draft.round = assignment.chain, assignment.round
        draft.purpose = assignment.purpose
        if not draft.pk:
            offer(draft, assignment.suggestion)
        save_row(draft)
        return draft


def _has_ended(draft: Draft) -> bool:
    """A claim at the moment that its round closed can outlast the release of that round's leases.

    Whoever has begun a qualification may finish it.
    """
    return draft.round.state == Round.State.CLOSED and draft.purpose != Purpose.QUALIFICATION
