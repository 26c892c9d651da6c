"""All the tools running at once, on the same chains."""

from contextlib import ExitStack
from dataclasses import dataclass

from benchmarks.annotating.plan import Plan
from benchmarks.annotating.tools.base import Tool
from benchmarks.annotating.tools.chainmark import Chainmark, chainmark
from benchmarks.annotating.tools.label_studio import label_studio_project
from benchmarks.annotating.tools.potato import potato
from benchmarks.made_up import Line, made_up

# Enough for all the parts that share a line-up.
PEOPLE = 20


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
    chains = list(made_up(plan.sizes.chains, annotated=False))
    ours = [chainmark(server, chains=len(chains), people=PEOPLE) for server in plan.servers]
    peers = [label_studio_project(plan, chains), potato(plan, chains)]
    return Lineup(
        chains,
        [stack.enter_context(each) for each in ours],
        [stack.enter_context(each) for each in peers],
    )
