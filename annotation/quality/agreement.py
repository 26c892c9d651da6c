"""How far annotators of the same chains agree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

ANY_ERROR = "any_error"
RESAMPLES = 1_000

Types = Collection[str]


@dataclass(frozen=True)
class Alpha:
    """Krippendorff's alpha, with a 95% interval from resampling the chains."""

    value: float
    low: float
    high: float


def alphas(
    judgements: Iterable[tuple[Hashable, Types]], types: Iterable[str]
) -> dict[str, float | None]:
    """Alpha for each type and for any error, from pairs of a chain and the types marked in it."""
    chains: dict[Hashable, list[Types]] = defaultdict(list)
    for chain, marked in judgements:
        chains[chain].append(marked)
    found = {key: alpha(chains.values(), key) for key in [*types, ANY_ERROR]}
    return {key: each.value if each else None for key, each in found.items()}


def marks(marked: Types, key: str) -> bool:
    return bool(marked) if key == ANY_ERROR else key in marked


def alpha(chains: Iterable[Collection[Types]], key: str) -> Alpha | None:
    """None where it is undefined: no chain was judged twice, or all judgements are the same."""
    # Chains with the same tally are interchangeable, so the cost does not grow with their number.
    tallies = Counter(
        (sum(marks(marked, key) for marked in judgements), len(judgements))
        for judgements in chains
        if len(judgements) > 1
    )
    if not tallies:
        return None
    # Sorted, so that the interval does not depend on the order of the chains.
    yes, judges, weights = np.array([(*tally, n) for tally, n in sorted(tallies.items())]).T
    value = _binary_alpha(yes, judges, weights)
    if np.isnan(value):
        return None
    resampled = np.random.default_rng(0).multinomial(
        weights.sum(), weights / weights.sum(), RESAMPLES
    )
    low, high = np.nanpercentile(_binary_alpha(yes, judges, resampled), [2.5, 97.5])
    return Alpha(float(value), float(low), float(high))


def _binary_alpha(
    yes: NDArray[np.int64], judges: NDArray[np.int64], weights: NDArray[np.int64]
) -> NDArray[np.float64]:
    no = judges - yes
    observed = weights @ (yes * no / (judges - 1))
    expected = (weights @ yes) * (weights @ no) / (weights @ judges - 1)
    with np.errstate(invalid="ignore"):
        return np.asarray(1 - observed / expected)
