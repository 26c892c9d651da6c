"""Where first judgements of the same chain part ways."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

from annotation.annotations.content import NO_ERROR
from annotation.quality.agreement import ANY_ERROR, Alpha, alpha, marks

# In a confusion: the other annotator found errors, but none in place of this type.
UNMARKED = ""


class Judgement(NamedTuple):
    chain: int
    types: frozenset[str]
    first_wrong_step: int | None


@dataclass
class Agreement:
    """Each list holds the ids of the chains behind a figure."""

    chains_compared: int = 0
    alphas: dict[str, Alpha | None] = field(default_factory=dict)
    split_on: dict[str, list[int]] = field(default_factory=dict)
    confusions: dict[tuple[str, str], list[int]] = field(default_factory=dict)
    # Of pairs of judgements that both name a step.
    step_pairs: int = 0
    same_step_pairs: int = 0
    other_step: list[int] = field(default_factory=list)
    same_types_other_step: list[int] = field(default_factory=list)


def compare(judgements: Iterable[Judgement], types: Iterable[str]) -> Agreement:
    by_chain = defaultdict(list)
    for judgement in judgements:
        by_chain[judgement.chain].append(judgement)
    shared = {chain: group for chain, group in sorted(by_chain.items()) if len(group) > 1}
    marked = {chain: [each.types for each in group] for chain, group in shared.items()}

    found = Agreement(chains_compared=len(shared))
    for key in [ANY_ERROR, *types]:
        found.alphas[key] = alpha(marked.values(), key)
        found.split_on[key] = [
            chain for chain, sets in marked.items() if len({marks(each, key) for each in sets}) > 1
        ]
    for chain, group in shared.items():
        pairs = list(combinations(group, 2))
        for confusion in {each for a, b in pairs for each in confusions(a.types, b.types)}:
            found.confusions.setdefault(confusion, []).append(chain)
        placed = [(a, b) for a, b in pairs if None not in (a.first_wrong_step, b.first_wrong_step)]
        apart = [(a, b) for a, b in placed if a.first_wrong_step != b.first_wrong_step]
        found.step_pairs += len(placed)
        found.same_step_pairs += len(placed) - len(apart)
        if apart:
            found.other_step.append(chain)
        if any(a.types == b.types for a, b in apart):
            found.same_types_other_step.append(chain)
    return found


def confusions(a: frozenset[str], b: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Pair each type that only one annotator marked with what the other said in its place."""
    if a == b:
        return
    only_a, only_b = (
        own - other or {UNMARKED if own else NO_ERROR} for own, other in [(a, b), (b, a)]
    )
    for pair in product(only_a, only_b):
        first, second = sorted(pair, key=lambda key: (key in (UNMARKED, NO_ERROR), key))
        yield first, second
