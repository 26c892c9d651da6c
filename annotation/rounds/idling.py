"""Why a person's queue is empty."""

from django.db.models import BooleanField, ExpressionWrapper

from annotation.projects.models import Annotator
from annotation.rounds.eligibility import is_admitted, is_new_to, rounds_of
from annotation.rounds.models import Purpose, Round
from annotation.text.counts import counted


def why_idle(annotator: Annotator) -> list[str]:
    running = [Round.State.OPEN, Round.State.PAUSED]
    rounds = (
        rounds_of(annotator)
        .filter(state__in=running)
        .annotate(admits=ExpressionWrapper(is_admitted(annotator), BooleanField()))
        .order_by("pk")
    )
    if rounds:
        return [_reason(round, annotator, admits=round.admits) for round in rounds]
    if annotator.project.rounds.filter(state__in=running).exists():
        return ["You are not in the team of any open round. A lead can add you."]
    return ["No round is open. A lead opens the next one."]


def _reason(round: Round, annotator: Annotator, *, admits: bool) -> str:
    if round.state == Round.State.PAUSED:
        return f"{round} is paused."
    if not admits:
        return f"{round} is for those who have passed {round.qualification}."
    if round.is_qualification:
        return f"You have finished {round}. Your result is under My work."
    left = round.assignments.filter(is_done=False, purpose=Purpose.DATA)
    if held := left.filter(is_new_to(annotator)).values("chain").distinct().count():
        return (
            f"Others are working on the last {counted(held, 'chain')} of {round}. "
            "One comes to you if its lease expires or a lead releases it."
        )
    if round.takes_new_chains:
        return f"{round} is waiting for new chains."
    if left.exists():
        return f"You have annotated or skipped every chain that is left in {round}."
    return f"{round} is complete."
