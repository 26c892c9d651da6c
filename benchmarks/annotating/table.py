"""Figures, and how they stand to their targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import median

from benchmarks.import_export import verdict


@dataclass(frozen=True)
class Row:
    work: str
    database: str
    ours: str
    against: str = ""
    ratio: float | None = None
    target: str = ""
    is_met: bool | None = None

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}"
        result = "" if self.is_met is None else verdict(self.is_met)
        cells = [self.work, self.database, self.ours, self.against, ratio, self.target, result]
        return f"| {' | '.join(cells)} |"


def as_markdown(rows: Sequence[Row]) -> str:
    head = "| Work | On | Chainmark | Against | Ratio | Target | Result |"
    return "\n".join([head, "|---" * 7 + "|", *map(str, rows)])


def times_as_fast(
    work: str, database: str, ours: str, against: str, ratio: float, least: float | None
) -> Row:
    if least is None:
        return Row(work, database, ours, against, ratio)
    return Row(work, database, ours, against, ratio, f"{least} or more", ratio >= least)


def p95(seconds: Sequence[float]) -> float:
    return sorted(seconds)[ceil(0.95 * len(seconds)) - 1]


def spread(seconds: Sequence[float]) -> str:
    return f"{1000 * median(seconds):.1f} ms, p95 {1000 * p95(seconds):.0f}"
