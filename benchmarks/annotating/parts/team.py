"""A large team on PostgreSQL, each reading, typing with autosave, and submitting."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPException

from benchmarks.annotating.client import Failed
from benchmarks.annotating.plan import Plan
from benchmarks.annotating.table import Row, p95, spread
from benchmarks.annotating.tools.chainmark import Annotator, chainmark

MOST_MS = 200
READING_SECONDS = TYPING_SECONDS = 15
# SAVE_DELAY in static/editor/drafts.js.
SECONDS_BETWEEN_SAVES = 0.7


@dataclass
class Tally:
    saves: list[float] = field(default_factory=list)
    submits: list[float] = field(default_factory=list)
    errors: list[Exception] = field(default_factory=list)


def annotate(person: Annotator, due: float, end: float, tally: Tally) -> None:
    """Work until the end. The first submit is `due`, and one follows every half minute."""
    while True:
        work = person.think()
        _sleep_until(min(due - TYPING_SECONDS, end))
        while time.monotonic() + SECONDS_BETWEEN_SAVES < min(due, end):
            time.sleep(SECONDS_BETWEEN_SAVES)
            started = time.perf_counter()
            person.autosave(work)
            tally.saves.append(time.perf_counter() - started)
        if due > end:
            return
        _sleep_until(due)
        tally.submits.append(person.cycle(work))
        due += READING_SECONDS + TYPING_SECONDS


def _sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.monotonic(), 0))


def measure(plan: Plan) -> list[Row]:
    size, seconds, tally = plan.sizes.team, plan.sizes.team_seconds, Tally()

    def take_part(person: Annotator) -> None:
        # People are at all points of a chain when the clock starts, and no two start as one.
        time.sleep(person.chance.uniform(0, SECONDS_BETWEEN_SAVES))
        due = start + person.chance.uniform(0, READING_SECONDS + TYPING_SECONDS)
        try:
            annotate(person, due, start + seconds, tally)
        except (Failed, HTTPException, OSError) as error:
            print(f"{person.name} stopped: {error!r}", file=sys.stderr)
            tally.errors.append(error)

    with chainmark(plan.postgresql, chains=plan.sizes.chains, people=size) as site:
        people = [site.sign_in(name) for name in site.sessions]
        for person in people:
            person.open()
        start = time.monotonic()
        with ThreadPoolExecutor(size) as pool:
            list(pool.map(take_part, people))
    return [
        Row(
            f"{size} annotators: {len(times):,} {requests} in {seconds} s",
            site.database,
            f"{spread(times)}; {len(tally.errors)} errors",
            target=f"p95 under {MOST_MS} ms, no error",
            is_met=1000 * p95(times) < MOST_MS and not tally.errors,
        )
        for requests, times in [("autosaves", tally.saves), ("submits", tally.submits)]
    ]
