"""Time searches through the pages and the API as a project grows. Exits with 1 on a miss.

    python -m benchmarks.search [--chains 10000 100000 1000000] [--postgresql URL]

The aim is at most twice the time at ten times the chains. A time is the median of five requests to
the whole Django stack in this process, after one that is not counted. searched_site.py describes
the text. The indexes are built anew at each size, as an upgrade builds them.
"""

import argparse
import os
import sys
import time
from itertools import pairwise
from statistics import median
from typing import Any

import django

from benchmarks.import_export import verdict
from benchmarks.servers import new_home

MOST_GROWTH = 2
REQUESTS = 5

SEARCHES = {
    "A word in no text": "albatross",
    "A word in 20 texts": "narwhal",
    "A word in 1 text of 1,000": "glacier",
    "A word in 1 text of 100": "penguin",
    "A word in 1 text of 10": "walrus",
    "A word in most texts": "the",
    "Common words, in an order that no text has": "is the of the in",
    "One letter, in most texts": "e",
    "A symbol, in 20 texts": "‰",
    "Two Chinese characters, in 20 texts": "企鹅",
}
LISTS = {
    "Questions": "/p/timed/questions/",
    "Chains": "/p/timed/questions/chains/",
    "Annotations": "/p/timed/questions/annotations/",
    "Chains, API": "/api/v1/projects/timed/chains/",
    "Chains of a small project": "/p/small/questions/chains/",
}

# Milliseconds, by search and list.
Times = dict[tuple[str, str], float]


def measure(client: Any) -> Times:
    def milliseconds(address: str, text: str) -> float:
        started = time.perf_counter()
        assert client.get(address, {"search": text}).status_code == 200, address
        return 1000 * (time.perf_counter() - started)

    return {
        (search, name): median([milliseconds(address, text) for _ in range(1 + REQUESTS)][1:])
        for search, text in SEARCHES.items()
        for name, address in LISTS.items()
    }


def report(sizes: list[int], runs: list[Times]) -> bool:
    columns = ["Search", "List", *(f"{size:,}" for size in sizes), "Growth", "At most twice"]
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    met = []
    for key in runs[0]:
        times = [run[key] for run in runs]
        growths = [larger / smaller for smaller, larger in pairwise(times)]
        met.append(all(growth <= MOST_GROWTH for growth in growths))
        cells = [*key, *(f"{ms:.0f} ms" for ms in times)]
        cells += [", ".join(f"{growth:.1f}" for growth in growths), verdict(met[-1])]
        print(f"| {' | '.join(cells)} |")
    return all(met)


def compare(sizes: list[int]) -> bool:
    django.setup()
    from django.test import Client

    from benchmarks.searched_site import SearchedSite
    from chainmark.bootstrap import prepare_home

    prepare_home()
    site = SearchedSite()
    client = Client(HTTP_HOST="localhost", headers={"Authorization": f"Bearer {site.token}"})
    client.force_login(site.lead)
    runs = []
    for size in sizes:
        cost = site.grow_to(size)
        print(
            f"{size:,} chains: the indexes took {cost.seconds:.1f} s to build, and add "
            f"{cost.index_bytes / 2**20:,.0f} MiB for {cost.characters / 1e6:,.0f} million "
            f"characters to a database of {cost.other_bytes / 2**20:,.0f} MiB.",
            flush=True,
        )
        runs.append(measure(client))
    return report(sizes, runs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    sizes = [10_000, 100_000, 1_000_000]
    parser.add_argument("--chains", type=int, nargs="+", default=sizes, help="the sizes")
    parser.add_argument("--postgresql", default="", metavar="URL", help="of a user with CREATEDB")
    options = parser.parse_args()
    if min(options.chains) < 10_000:
        parser.error("--chains must be 10000 or more, to hold the 20 texts with a rare word")

    os.environ["CHAINMARK_API_RATE"] = "0"
    with new_home(options.postgresql):
        is_met = compare(sorted(set(options.chains)))
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
