"""All the tools running at once, on the same chains."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from math import ceil

from benchmarks.annotating.plan import Plan
from benchmarks.annotating.tools.base import Tool
from benchmarks.annotating.tools.chainmark import Chainmark, chainmark
from benchmarks.annotating.tools.label_studio import label_studio_project
from benchmarks.annotating.tools.potato import potato
from benchmarks.made_up import Line, made_up

# Enough for one run of all the parts that share a line-up.
PEOPLE = 15
# How many such runs the plan's chains last for.
RUNS = 3


@dataclass(frozen=True)
class Lineup:
    chains: list[Line]
    ours: list[Chainmark]
    peers: list[Tool]

    @property
    def tools(self) -> list[Tool]:
        return [*self.ours, *self.peers]


def line_up(plan: Plan, stack: ExitStack) -> Lineup:
    """As the stack closes, each tool is checked for what it was sent."""
    chains = list(made_up(plan.sizes.chains * ceil(plan.runs / RUNS), annotated=False))
    people = PEOPLE * plan.runs
    ours = [chainmark(server, chains=len(chains), people=people) for server in plan.servers]
    peers = [label_studio_project(plan, chains), potato(plan, chains)]
    # They start side by side. Nothing is timed until all are up.
    with ThreadPoolExecutor() as pool:
        started_peers = pool.map(stack.enter_context, peers)
        return Lineup(chains, list(pool.map(stack.enter_context, ours)), list(started_peers))
