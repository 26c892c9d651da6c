"""What is submitted to every tool, and the check that it was stored."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random

from benchmarks.annotating.client import Failed
from benchmarks.made_up import TYPES, words

WRONG_STEP = 3


@dataclass(frozen=True)
class Work:
    """An annotation with one error, which passes Chainmark's checks. Lists are lines of text."""

    person: str
    question: str
    subquestions: str
    type: str
    step: int
    description: str
    # The answer, then the steps.
    correction: str


def work_on(question: str, steps: Sequence[str], *, person: str, chance: Random) -> Work:
    return Work(
        person=person,
        question=question,
        subquestions=f"{words(chance, 7)}?\n{words(chance, 7)}?",
        type=chance.choice(TYPES),
        step=WRONG_STEP,
        description=f"{words(chance, 20)}.",
        correction="\n".join(["no", *steps[: WRONG_STEP - 1], f"{words(chance, 14)}."]),
    )


def check_stored(
    tool: str, stored: Collection[Work], acknowledged: Collection[Work], unsure: Collection[Work]
) -> None:
    """Each acknowledged submit must be there once, word for word. One that failed may be."""
    missing = Counter(acknowledged) - Counter(stored)
    extra = Counter(stored) - Counter(acknowledged) - Counter(unsure)
    if missing or extra:
        raise Failed(
            f"{tool} lacks {missing.total()} of {len(acknowledged)} submits, and holds "
            f"{extra.total()} that were not sent. Among them: {[*missing][:1] + [*extra][:1]}"
        )
