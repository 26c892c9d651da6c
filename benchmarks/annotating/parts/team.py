"""A large team on PostgreSQL behind PgBouncer, each reading, typing and submitting.

A request that fails ends the benchmark, as does a submit that is not stored.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import ceil

from benchmarks.annotating.plan import Plan
from benchmarks.annotating.table import Row, p95, spread, under
from benchmarks.annotating.tools.chainmark import Annotator, chainmark

MOST_MS = 200
SECONDS_A_CHAIN = 30
# The page saves after a pause in the typing, or once its oldest unsaved change is half a minute
# old. At this pace that is at most once a chain.
SECONDS_FROM_SAVE_TO_SUBMIT = 10


@contextmanager
def at_their_desks(plan: Plan) -> Iterator[list[Annotator]]:
    """Each with the editor open."""
    size, each_submits = plan.sizes.team, ceil(plan.sizes.team_seconds / SECONDS_A_CHAIN)
    # At the end, each still has one chain in hand and one reserved.
    chains = plan.sizes.chains + size * (plan.runs * each_submits + 2)
    with chainmark(plan.postgresql, chains=chains, people=size, is_pooled=True) as site:
        people = [site.sign_in(name) for name in site.sessions]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(Annotator.open, people))
        yield people


def measure(plan: Plan, people: list[Annotator]) -> list[Row]:
    saves: list[float] = []
    submits: list[float] = []
    # After a second in which the threads start.
    start = time.monotonic() + 1
    end = start + plan.sizes.team_seconds

    def annotate(person: Annotator) -> None:
        # People are at all points of a chain when the clock starts.
        due = start + person.chance.uniform(0, SECONDS_A_CHAIN)
        while (saves_at := due - SECONDS_FROM_SAVE_TO_SUBMIT) < end:
            work = person.think()
            if saves_at >= start:
                _sleep_until(saves_at)
                saves.append(person.autosave(work))
            if due < end:
                _sleep_until(due)
                submits.append(person.cycle(work))
            due += SECONDS_A_CHAIN

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(annotate, people))
    return [
        under(
            f"{len(people)} annotators: p95 of {len(times):,} {requests} in {end - start:.0f} s",
            "PostgreSQL behind PgBouncer",
            spread(times),
            p95(times),
            most_ms,
        )
        for requests, times, most_ms in [("submits", submits, MOST_MS), ("autosaves", saves, None)]
    ]


def _sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.monotonic(), 0))
