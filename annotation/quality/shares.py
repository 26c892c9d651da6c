from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Share:
    part: int = 0
    whole: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[object]) -> "Share":
        truths = list(map(bool, outcomes))
        return cls(sum(truths), len(truths))

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    def __str__(self) -> str:
        return f"{self.part:,} of {self.whole:,}"
