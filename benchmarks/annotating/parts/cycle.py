"""One person submits and gets the next chain."""

from collections.abc import Sequence
from statistics import median

from benchmarks.annotating.plan import Plan
from benchmarks.annotating.table import Row, spread, times_as_fast
from benchmarks.annotating.tools.base import Tool
from benchmarks.annotating.tools.lineup import Lineup

LEAST = {"Label Studio": 12, "Potato": 3}
TURN = 10


def in_turns(tools: Sequence[Tool], cycles: int) -> dict[Tool, list[float]]:
    """Each tool's times. They take turns, so that a slow minute is not one tool's alone."""
    people = [tool.newcomer() for tool in tools]
    seconds: dict[Tool, list[float]] = {tool: [] for tool in tools}
    for person in people:
        person.warm_up(TURN)
    for _ in range(cycles // TURN):
        for person in people:
            seconds[person.tool] += [person.cycle() for _ in range(TURN)]
    return seconds


def compared(
    work: str, lineup: Lineup, seconds: dict[Tool, list[float]], least: dict[str, int]
) -> list[Row]:
    return [
        times_as_fast(
            work,
            ours.database,
            spread(seconds[ours]),
            f"{peer.name}: {spread(seconds[peer])}",
            median(seconds[peer]) / median(seconds[ours]),
            least.get(peer.name),
        )
        for peer in lineup.peers
        for ours in lineup.ours
    ]


def measure(plan: Plan, lineup: Lineup) -> list[Row]:
    return compared("Submit and next", lineup, in_turns(lineup.tools, plan.sizes.cycles), LEAST)
