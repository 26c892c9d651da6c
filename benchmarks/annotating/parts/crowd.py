"""Ten people submit as fast as they are answered."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.annotating.plan import Plan
from benchmarks.annotating.table import Row, times_as_fast
from benchmarks.annotating.tools.base import Person, Tool
from benchmarks.annotating.tools.lineup import Lineup

CLIENTS = 10
LEAST = {"Potato": 4}


def submits_a_second(tool: Tool, cycles: int) -> float:
    def work(person: Person) -> None:
        for _ in range(cycles):
            person.cycle()

    people = [tool.newcomer() for _ in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(lambda person: person.warm_up(1), people))
        started = time.perf_counter()
        list(pool.map(work, people))
        return CLIENTS * cycles / (time.perf_counter() - started)


def measure(plan: Plan, lineup: Lineup) -> list[Row]:
    cycles = plan.sizes.cycles_for_each_of_a_crowd
    rates = {tool: submits_a_second(tool, cycles) for tool in lineup.tools}
    return [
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
