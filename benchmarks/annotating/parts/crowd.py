"""Ten people submit as fast as they are answered."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.annotating.plan import Plan
from benchmarks.annotating.table import Row, times_as_fast, under
from benchmarks.annotating.tools.base import Person, Tool
from benchmarks.annotating.tools.lineup import Lineup

CLIENTS = 10
LEAST = {"Potato": 4}
SLOWEST_MS = {"SQLite": 500}


def at_once(tool: Tool, cycles: int) -> tuple[float, float]:
    """The submits a second, and the seconds that the slowest took."""

    def work(person: Person) -> float:
        return max(person.cycle() for _ in range(cycles))

    people = [tool.newcomer() for _ in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(lambda person: person.warm_up(1), people))
        started = time.perf_counter()
        slowest = max(pool.map(work, people))
        return CLIENTS * cycles / (time.perf_counter() - started), slowest


def measure(plan: Plan, lineup: Lineup) -> list[Row]:
    cycles = plan.sizes.cycles_for_each_of_a_crowd
    rates, slowest = {}, {}
    for tool in lineup.tools:
        rates[tool], slowest[tool] = at_once(tool, cycles)
    compared = [
        times_as_fast(
            f"{CLIENTS} clients at once",
            ours.database,
            f"{rates[ours]:.1f} a second",
            f"{peer.name}: {rates[peer]:.1f} a second",
            rates[ours] / rates[peer],
            LEAST.get(peer.name),
        )
        for peer in lineup.peers
        for ours in lineup.ours
    ]
    waits = [
        under(
            f"The slowest submit of {CLIENTS} clients",
            ours.database,
            f"{1000 * slowest[ours]:.0f} ms",
            slowest[ours],
            SLOWEST_MS.get(ours.database),
        )
        for ours in lineup.ours
    ]
    return compared + waits
