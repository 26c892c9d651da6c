"""The resident memory of the largest web process, at rest after work."""

import time

from benchmarks.annotating.plan import Plan
from benchmarks.annotating.table import Row
from benchmarks.annotating.tools.base import Tool
from benchmarks.annotating.tools.lineup import Lineup

MOST_MIB = 150


def idle_mib(tool: Tool) -> float:
    # Where no other part has run, it has yet to load its code.
    tool.newcomer().warm_up(3)
    time.sleep(1)
    return max(each.memory_info().rss for each in tool.web_processes()) / 2**20


def measure(plan: Plan, lineup: Lineup) -> list[Row]:
    mib = {tool: idle_mib(tool) for tool in lineup.tools}
    return [
        Row(
            "Idle memory of a web process",
            ours.database,
            f"{mib[ours]:.0f} MiB",
            ", ".join(f"{peer.name}: {mib[peer]:.0f} MiB" for peer in lineup.peers),
            target=f"under {MOST_MIB} MiB",
            is_met=mib[ours] < MOST_MIB,
            figure=mib[ours],
        )
        for ours in lineup.ours
    ]
