"""Draft, open, paused, closed."""

from django.db import transaction

from accounts.refusal import Refusal
from annotation.gold.qualifying import grade_finished
from annotation.notes.reports import draft_reports
from annotation.rounds.leases import release
from annotation.rounds.models import Round

State = Round.State
# Closing is final, since a closed round's work may be shown to the team.
MOVES: dict[str, list[Round.State]] = {
    State.DRAFT: [State.OPEN],
    State.OPEN: [State.PAUSED, State.CLOSED],
    State.PAUSED: [State.OPEN, State.CLOSED],
    State.CLOSED: [],
}


@transaction.atomic
def move(round: Round, state: str) -> None:
    """A pause lets people finish the chain in hand. Closing does not."""
    round.refresh_from_db(
        fields=["state"], from_queryset=Round.objects.select_for_update(no_key=True)
    )
    if state == round.state:
        return
    if state not in MOVES[round.state]:
        raise Refusal(f"{round} is {round.state}, and cannot become {state}.")
    round.state = state
    round.save(update_fields=["state"])
    if state == State.CLOSED:
        release(round.assignments.all())
        if round.kind == Round.Kind.PILOT:
            draft_reports(round)
        elif round.is_qualification:
            grade_finished(round)
