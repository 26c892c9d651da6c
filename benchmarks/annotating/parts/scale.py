"""The cycle in a round of many chains, against that in a round of few."""

from functools import partial
from statistics import median

from benchmarks.annotating.client import Failed
from benchmarks.annotating.parts.cycle import in_turns
from benchmarks.annotating.plan import Plan, Sizes
from benchmarks.annotating.table import Row, spread
from benchmarks.annotating.tools.chainmark import chainmark

MOST_GROWTH = 1.5
# Between them they have annotated a tenth of the chains. The one who is timed is among them.
PEOPLE = 10


def _on(server: str, sizes: Sizes) -> Row:
    few, many = sizes.few_chains, sizes.many_chains
    site = partial(chainmark, server, chains=few, people=PEOPLE, annotated=few // 10)
    with site(copies=many // few) as large, site() as small:
        if large.home.query("SELECT COUNT(*) FROM annotation_chain") != [(many,)]:
            raise Failed(f"The large site does not hold {many:,} chains.")
        seconds = in_turns([small, large], sizes.cycles)
    growth = median(seconds[large]) / median(seconds[small])
    return Row(
        f"Submit and next at {many:,} chains",
        large.database,
        spread(seconds[large]),
        f"at {few:,}: {spread(seconds[small])}",
        growth,
        f"{MOST_GROWTH} or less",
        growth <= MOST_GROWTH,
    )


def measure(plan: Plan) -> list[Row]:
    return [_on(server, plan.sizes) for server in plan.servers]
