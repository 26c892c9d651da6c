"""What stands in a round's way and what a lead can do, and why an annotator's queue is empty."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import BooleanField, ExpressionWrapper

from annotation.models.annotations import State
from annotation.models.projects import Annotator
from annotation.models.rounds import Purpose, Round
from annotation.rules.wording import counted
from annotation.services.assignments import (
    BATCH_SIZE,
    is_admitted,
    is_new_to,
    rounds_of,
    stranded_work,
)
from annotation.services.gold import mixable_items, usable_items
from annotation.services.qualifications import is_too_short, scored_items
from annotation.services.rounds.outlook import (
    GoldForecast,
    gold_forecast,
    possible_team,
    stuck_assignments,
)
from annotation.services.rounds.quota import has_crowd_to_come

NAMED = 5


@dataclass(frozen=True)
class Obstacle:
    code: str
    message: str
    # Each is a button or a link on the round's page.
    ways_out: Sequence[str]
    # Whether the round cannot finish until a lead acts.
    blocks: bool = True
    # The first few of those that it concerns.
    chains: Sequence[int] = ()


@dataclass(frozen=True)
class Outlook:
    obstacles: list[Obstacle]
    gold: list[GoldForecast]


def outlook_of(round: Round) -> Outlook:
    if round.state == Round.State.CLOSED:
        return Outlook([], [])
    team = possible_team(round)
    gold = gold_forecast(round, team)
    found = (
        _of_qualification(round, gold) if round.is_qualification else _of_work(round, team, gold)
    )
    return Outlook(list(found), gold)


def _of_work(round: Round, team: list[Annotator], gold: list[GoldForecast]) -> Iterator[Obstacle]:
    if stranded := stranded_work(round.pk).count():
        yield Obstacle(
            "stranded",
            f"Not done: {counted(stranded, 'annotation')} returned to someone who has since "
            "left the team.",
            ["reassign", "review_returned"],
        )
    left = round.assignments.filter(is_done=False, purpose=Purpose.DATA).count()
    if round.takes_new_chains or left:
        yield from _of_access(round)
        if not has_crowd_to_come(round):
            yield from _of_team(round, team, left)
        yield from _of_mixed_gold(round, gold)
    elif returned := (
        round.annotations.filter(state=State.RETURNED, purpose=Purpose.DATA).count() - stranded
    ):
        message = f"Still to be handed in again: {counted(returned, 'returned annotation')}."
        yield Obstacle("returned", message, ["list_returned"], blocks=False)


def _of_access(round: Round) -> Iterator[Obstacle]:
    if round.state == Round.State.PAUSED:
        yield Obstacle("paused", "It is paused, so nobody gets a new chain.", ["resume"])
    test = round.qualification
    if test and test.state in (Round.State.DRAFT, Round.State.PAUSED):
        message = f"This round requires a pass in {test}, which is not open."
        yield Obstacle("qualification_not_open", message, ["qualification", "settings"])


def _of_team(round: Round, team: list[Annotator], left: int) -> Iterator[Obstacle]:
    more_people = ["invite"]
    if round.qualification_id:
        more_people.append("qualification")
    if round.qualification_id or not round.is_for_everyone or round.state == Round.State.DRAFT:
        more_people.append("settings")
    if not team:
        yield Obstacle("no_team", "Nobody may work in it yet.", more_people)
        return
    stuck = stuck_assignments(round, team, among_first=BATCH_SIZE)
    ways_out = [*more_people, "drop"] if stuck and round.state != Round.State.DRAFT else more_people
    is_small = len(team) < round.annotators_per_chain
    too_few = (
        f"It asks for {round.annotators_per_chain} annotators per chain, and cannot be "
        f"completed by the {counted(len(team), 'annotator')} who may work in it."
    )
    if not stuck:
        if is_small and round.takes_new_chains:
            yield Obstacle("too_few", too_few, ways_out)
        return
    is_all = left <= BATCH_SIZE
    size = ("" if is_all else "at least ") + counted(sum(map(len, stuck.values())), "assignment")
    why = "Everyone who could has already annotated or skipped those chains."
    message = f"Nobody can take {size} on {counted(len(stuck), 'chain')}. "
    yield Obstacle(
        "too_few" if is_small else "stuck",
        message + (too_few if is_small else why),
        ways_out,
        chains=list(stuck)[:NAMED],
    )


def _of_mixed_gold(round: Round, gold: list[GoldForecast]) -> Iterator[Obstacle]:
    if not round.gold_every:
        return
    short = [each for each in gold if each.is_short]
    if not usable_items().filter(project=round.project_id).exists():
        message = "There is no gold item to mix in. Open an accepted annotation and make it gold."
    elif short:
        message = (
            f"Gold runs short for {_names(short)}. A person never meets a chain twice, and an "
            "item is held back while a qualification or a round that is not closed has its chain."
        )
    else:
        return
    yield Obstacle("gold_short", message, ["make_gold"], blocks=False)


def _of_qualification(round: Round, gold: list[GoldForecast]) -> Iterator[Obstacle]:
    yield from _of_access(round)
    if not (gold or has_crowd_to_come(round)):
        yield Obstacle("no_team", "Nobody may work in it yet.", ["invite", "settings"])
    if (size := scored_items(round).count()) < round.chain_count:
        is_void = is_too_short(round, size)
        effect = (
            "That is too few to admit anyone by." if is_void else "Everyone is scored on those."
        )
        message = f"Of its {counted(round.chain_count, 'item')}, {size} can still be used. {effect}"
        yield Obstacle("items_retired", message, ["new_qualification"], blocks=is_void)
    graded = set(round.results.values_list("annotator", flat=True))
    short = [e for e in gold if e.available < e.wanted and e.annotator.pk not in graded]
    if short:
        message = (
            f"{_names(short)} cannot be served the whole test, having met some of its chains "
            "before. They are scored out of all of it, and pass only if you admit them."
        )
        yield Obstacle("items_met", message, ["make_gold"], blocks=False)
    if not mixable_items(round.project_id).exists():
        message = "No gold item is left for other rounds to mix in for those who take this test."
        yield Obstacle("gold_short", message, ["make_gold"], blocks=False)


def _names(people: list[GoldForecast]) -> str:
    names = ", ".join(str(each.annotator) for each in people[:NAMED])
    return f"{names} and {len(people) - NAMED} more" if len(people) > NAMED else names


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
    if stranded_work(round.pk).exists():
        return f"What is left of {round} waits for a lead."
    return f"{round} is complete."
