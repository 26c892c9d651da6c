"""Figures, and how they stand to their targets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    # What runs are put in order by, in a row that has no ratio.
    figure: float = 0
    each_run: Sequence[float] = ()

    @property
    def outcome(self) -> float:
        return self.figure if self.ratio is None else self.ratio

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}"
        result = "" if self.is_met is None else verdict(self.is_met)
        cells = [self.work, self.database, self.ours, self.against, ratio, self.target, result]
        if self.each_run:
            cells.append(", ".join(f"{each:.{0 if each > 50 else 2}f}" for each in self.each_run))
        return f"| {' | '.join(cells)} |"


def medians(runs: Sequence[Sequence[Row]]) -> list[Row]:
    """Of an odd number of runs. A row is one run's, so its ratio is that of its own two times."""
    chosen = []
    for same in zip(*runs, strict=True):
        middle = sorted(same, key=lambda row: row.outcome)[len(same) // 2]
        chosen.append(replace(middle, each_run=[row.outcome for row in same]))
    return chosen


def as_markdown(rows: Sequence[Row]) -> str:
    head = "| Work | On | Chainmark | Against | Ratio | Target | Result |"
    if any(row.each_run for row in rows):
        head += " Each run |"
    return "\n".join([head, "|---" * (head.count("|") - 1) + "|", *map(str, rows)])


def times_as_fast(
    work: str, database: str, ours: str, against: str, ratio: float, least: float | None
) -> Row:
    if least is None:
        return Row(work, database, ours, against, ratio)
    return Row(work, database, ours, against, ratio, f"{least} or more", ratio >= least)


def under(work: str, database: str, ours: str, seconds: float, most_ms: int | None) -> Row:
    ms = 1000 * seconds
    if most_ms is None:
        return Row(work, database, ours, figure=ms)
    return Row(work, database, ours, target=f"under {most_ms} ms", is_met=ms < most_ms, figure=ms)


def p95(seconds: Sequence[float]) -> float:
    return sorted(seconds)[ceil(0.95 * len(seconds)) - 1]


def spread(seconds: Sequence[float]) -> str:
    return f"{1000 * median(seconds):.1f} ms, p95 {1000 * p95(seconds):.0f}"
