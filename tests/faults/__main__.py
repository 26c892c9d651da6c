"""Kill a busy site's processes and fill its disks, then check that nothing is lost. Needs root."""

import argparse
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from tests.faults.drill import Drill
from tests.faults.faults import FAULTS
from tests.faults.volume import Unavailable

parser = argparse.ArgumentParser(
    prog="python -m tests.faults",
    description=__doc__,
    formatter_class=argparse.ArgumentDefaultsHelpFormatter,
)
parser.add_argument("--database", choices=FAULTS, default="postgresql", help="of the site")
parser.add_argument("--seed", type=int, default=1, help="fixes the order of the faults")
parser.add_argument("--repeat", type=int, default=3, help="how often each fault strikes")
parser.add_argument("--people", type=int, default=6, help="annotators at work")
parser.add_argument("--outage", type=int, default=10, help="the longest, in seconds")
parser.add_argument("--only", nargs="+", metavar="FAULT", help="such as kill_worker")
parser.add_argument("--log", type=Path, default=os.devnull, help="a file for the site's output")
options = parser.parse_args()

known = {fault.__name__: fault for fault in FAULTS[options.database]}
if not set(names := options.only or known) <= set(known):
    parser.error(f"The faults on {options.database} are: {', '.join(known)}")
drill = Drill(
    database=options.database,
    faults=[known[name] for name in names] * options.repeat,
    seed=options.seed,
    people=options.people,
    longest_outage=options.outage,
)
try:
    with options.log.open("w") as log, redirect_stdout(log):
        drill.run()
except Unavailable as lack:
    sys.exit(str(lack))
for what, count in sorted(drill.counts.items()):
    print(f"{count:7,}  {what}")
print("\n".join(drill.breaches) or "Every check passed.")
sys.exit(bool(drill.breaches))
