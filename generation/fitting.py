"""Dropping worked examples until a prompt fits, since cutting it would drop the question."""

from collections.abc import Callable

from generation.engines.interface import Engine


def most_that_fit(
    engine: Engine, prompt_with: Callable[[int], str], examples: int, *, max_new_tokens: int
) -> int | None:
    """How many of the examples the model has room for, or None if the question has none."""
    for kept in range(examples, -1, -1):
        if engine.fits(prompt_with(kept), max_new_tokens=max_new_tokens):
            return kept
    return None
