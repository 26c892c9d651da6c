"""The cycle while one of the site's own workers fine-tunes a model, against that before."""

import time
from statistics import median

from benchmarks.annotating.client import Failed
from benchmarks.annotating.parts.team import MOST_MS
from benchmarks.annotating.plan import Plan
from benchmarks.annotating.table import Row, p95, spread
from benchmarks.annotating.tools.base import Person
from benchmarks.annotating.tools.chainmark import COMMAND, Chainmark, chainmark
from benchmarks.servers import PATIENCE_SECONDS, run

MODEL = "google/flan-t5-small"
# Between cycles, so that the run is at full speed when each one arrives.
PAUSE_SECONDS = 0.1


def cycles_for(seconds: float, person: Person) -> list[float]:
    times, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(PAUSE_SECONDS)
        times.append(person.cycle())
    return times


def steps_done(site: Chainmark) -> int:
    jobs = "SELECT done, state, failure FROM jobs_job WHERE kind = 'training'"
    [(done, state, failure)] = site.home.query(jobs)
    if state not in ("waiting", "running"):
        raise Failed(f"The run is {state}. {failure}")
    return int(done)


def wait_for_step(site: Chainmark, *, after: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while steps_done(site) <= after:
        if time.monotonic() > deadline:
            raise Failed("The run takes no steps.")
        time.sleep(0.5)


def measure(plan: Plan) -> list[Row]:
    seconds = plan.sizes.training_seconds
    with chainmark("", chains=plan.sizes.chains, people=1) as site:
        person = site.newcomer()
        person.warm_up(10)
        before = cycles_for(seconds, person)
        # It learns from what was just submitted, and is stopped long before its end.
        train = ["train", "--project", "timed", "--method", "multitask", "--model", MODEL]
        options = ["--min-steps", "10000", "--queue"]
        run([*COMMAND, *train, *options], site.home.environment, site.home.folder)
        wait_for_step(site, after=0)
        first = steps_done(site)
        during = cycles_for(seconds, person)
        if not (steps := steps_done(site) - first):
            raise Failed("The run took no step while the cycles were timed.")
    row = Row(
        f"Submit and next during {steps} steps of training",
        site.database,
        spread(during),
        f"before it: {spread(before)}",
        median(during) / median(before),
        f"p95 under {MOST_MS} ms",
        1000 * p95(during) < MOST_MS,
    )
    return [row]
