from collections.abc import Sequence
from typing import Protocol


class Engine(Protocol):
    """A model that is ready to write."""

    @property
    def settings(self) -> dict[str, str | None]:
        """What a chain records of it: `engine`, `dtype` and `revision`."""

    def fits(self, prompt: str, *, max_new_tokens: int) -> bool:
        """Say whether the model can take this prompt whole, and still reply."""

    def cannot_read(self, text: str) -> set[str]:
        """Return the characters of a text that never reach the model."""

    def complete(
        self,
        prompts: Sequence[str],
        *,
        max_new_tokens: int,
        stop: Sequence[str],
        seed: int | None = None,
    ) -> list[str]:
        """Return each reply up to the first stop sequence: greedy, or sampled from a seed.

        Replies are stored as they come, so none may hold NUL.
        """
