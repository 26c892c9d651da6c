"""Chains and annotations of nonsense words, the same on every run."""

import random
from collections.abc import Iterator
from typing import Any

TYPES = ["factual_error", "missing_facts", "irrelevant_facts", "logical_inconsistency"]
WORDS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in ("n", "st", "ver", "ling")]

Line = dict[str, Any]


def words(chance: random.Random, length: int) -> str:
    return " ".join(chance.choices(WORDS, k=length)).capitalize()


def made_up(count: int, *, annotated: bool) -> Iterator[Line]:
    """Lines of the `chainmark` format: a question and a chain of three steps each."""
    chance = random.Random(0)
    for number in range(count):
        steps = [f"{words(chance, 14)}." for _ in range(3)]
        line: Line = {
            "id": str(number),
            "question": f"{words(chance, 10)}?",
            "reference_answer": "no",
            "chain": {"model": "made-up", "answer": "yes", "steps": steps},
        }
        if annotated:
            error = {
                "type": chance.choice(TYPES),
                "steps": [3],
                "description": f"{words(chance, 20)}.",
            }
            annotation = {
                "annotator": f"made-up-{number % 10}",
                "labelled_by": "model",
                "subquestions": [f"{words(chance, 7)}?" for _ in range(2)],
                "errors": [error],
                "correction": {"answer": "no", "steps": [*steps[:2], f"{words(chance, 14)}."]},
            }
            line["annotations"] = [annotation]
        yield line
