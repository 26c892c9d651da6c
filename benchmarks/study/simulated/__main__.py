"""Run one arm of the simulated task in a new home, and print its result as JSON."""

import json
from argparse import ArgumentParser

import django

from benchmarks.servers import new_home
from benchmarks.study.plan import ARMS

parser = ArgumentParser(description=__doc__)
parser.add_argument("arm", choices=ARMS)
parser.add_argument("--seed", type=int, default=0, help="another seed gives another world")
options = parser.parse_args()

with new_home():
    django.setup()
    from benchmarks.study.simulated.loop import simulate
    from chainmark.bootstrap import prepare_home

    prepare_home()
    print(json.dumps(simulate(ARMS[options.arm], seed=options.seed)))
