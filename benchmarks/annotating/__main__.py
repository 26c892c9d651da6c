"""Measure annotating in Chainmark, Label Studio and Potato. Exits with 1 if a target is missed.

    python -m benchmarks.annotating [--postgresql URL] [--parts PART ...] [--runs N] [--quick]

The first run installs the other two. docs/benchmarks.md describes the method.
"""

import argparse
import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import platformdirs

from benchmarks.annotating.parts import browser, crowd, cycle, memory, scale, team, training
from benchmarks.annotating.plan import FULL, QUICK, Plan
from benchmarks.annotating.table import Row, as_markdown, medians
from benchmarks.annotating.tools.lineup import line_up

# These share one start of the three tools. The others each start a Chainmark of their own.
SIDE_BY_SIDE = {"cycle": cycle, "browser": browser, "crowd": crowd, "memory": memory}
ALONE = {"scale": scale, "training": training}


def measure(plan: Plan, parts: list[str]) -> list[Row]:
    """Each row from the run in which it was the median."""
    runs: dict[str, list[list[Row]]] = {}
    started = time.monotonic()

    def repeat(measures: dict[str, Callable[[], list[Row]]]) -> None:
        """In turns, so that a slow minute falls on one run of a part and not on all."""
        for number in range(1, plan.runs + 1):
            for name, run in measures.items():
                runs.setdefault(name, []).append(rows := run())
                heading = f"{name}, run {number}, after {time.monotonic() - started:.0f} s:"
                print(heading, *rows, sep="\n", file=sys.stderr)

    if shared := [name for name in SIDE_BY_SIDE if name in parts]:
        with ExitStack() as stack:
            lineup = line_up(plan, stack)
            repeat({name: partial(SIDE_BY_SIDE[name].measure, plan, lineup) for name in shared})
    if "team" in parts:
        with team.at_their_desks(plan) as people:
            repeat({"team": partial(team.measure, plan, people)})
    repeat({name: partial(part.measure, plan) for name, part in ALONE.items() if name in parts})
    return [row for each in runs.values() for row in medians(each)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = [*SIDE_BY_SIDE, "team", *ALONE]
    parser.add_argument("--parts", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument("--postgresql", default="", metavar="URL", help="of a user with CREATEDB")
    parser.add_argument(
        "--runs",
        type=int,
        choices=[1, 3, 5],
        default=1,
        help="measure each part so many times, and report the median (default: 1)",
    )
    parser.add_argument("--quick", action="store_true", help="tiny counts, to try the script")
    parser.add_argument(
        "--environments",
        type=Path,
        default=platformdirs.user_cache_path("chainmark-benchmarks"),
        help="where the other two are installed (default: %(default)s)",
    )
    parser.add_argument(
        "--chromium",
        default=os.environ.get("CHAINMARK_TEST_BROWSER") or shutil.which("chromium-headless-shell"),
        help="default: the tests' browser, or else Playwright's own",
    )
    options = parser.parse_args()
    if "team" in options.parts and not (options.postgresql and shutil.which("pgbouncer")):
        parser.error("the part `team` needs --postgresql, and pgbouncer on PATH; see --parts")

    sizes = QUICK if options.quick else FULL
    environments = options.environments.resolve()
    plan = Plan(sizes, options.runs, options.postgresql, environments, options.chromium)
    rows = measure(plan, options.parts)
    print(as_markdown(rows))
    sys.exit(any(row.is_met is False for row in rows))


if __name__ == "__main__":
    main()
