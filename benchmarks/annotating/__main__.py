"""Measure annotating in Chainmark, Label Studio and Potato. Exits with 1 if a target is missed.

    python -m benchmarks.annotating [--postgresql URL] [--parts PART ...] [--quick]

The first run installs the other two. docs/benchmarks.md describes the method.
"""

import argparse
import os
import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import platformdirs

from benchmarks.annotating.parts import browser, crowd, cycle, memory, scale, team, training
from benchmarks.annotating.plan import FULL, QUICK, Plan
from benchmarks.annotating.table import Row, as_markdown
from benchmarks.annotating.tools.lineup import line_up

# These share one start of the three tools. The others each start a Chainmark of their own.
SIDE_BY_SIDE = {"cycle": cycle, "browser": browser, "crowd": crowd, "memory": memory}
ALONE = {"scale": scale, "team": team, "training": training}


def measure(plan: Plan, parts: list[str]) -> list[Row]:
    rows: list[Row] = []
    started = time.monotonic()

    def keep(name: str, measured: list[Row]) -> None:
        rows.extend(measured)
        print(f"{name}, after {time.monotonic() - started:.0f} s:", file=sys.stderr)
        print(*measured, sep="\n", file=sys.stderr)

    if shared := [name for name in SIDE_BY_SIDE if name in parts]:
        with ExitStack() as stack:
            lineup = line_up(plan, stack)
            for name in shared:
                keep(name, SIDE_BY_SIDE[name].measure(plan, lineup))
    for name, part in ALONE.items():
        if name in parts:
            keep(name, part.measure(plan))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = [*SIDE_BY_SIDE, *ALONE]
    parser.add_argument("--parts", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument("--postgresql", default="", metavar="URL", help="of a user with CREATEDB")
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
    if "team" in options.parts and not options.postgresql:
        parser.error("the part `team` needs --postgresql; give it, or choose other --parts")

    sizes = QUICK if options.quick else FULL
    plan = Plan(sizes, options.postgresql, options.environments.resolve(), options.chromium)
    rows = measure(plan, options.parts)
    print(as_markdown(rows))
    sys.exit(any(row.is_met is False for row in rows))


if __name__ == "__main__":
    main()
