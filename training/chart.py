"""The geometry of a run's loss chart, which its template draws as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

WIDTH, HEIGHT = 420, 220
LEFT, RIGHT, TOP, BOTTOM = 40, 404, 12, 180


@dataclass(frozen=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True)
class Chart:
    points: str
    step_ticks: list[Tick]
    loss_ticks: list[Tick]
    width: int = WIDTH
    height: int = HEIGHT
    left: int = LEFT
    right: int = RIGHT
    bottom: int = BOTTOM


def loss_chart(losses: Sequence[tuple[int, float]], *, steps: int) -> Chart | None:
    """Lay out the losses so far, on an axis as long as the whole run."""
    if not losses:
        return None
    steps = max(steps, losses[-1][0])
    highest = max(loss for _, loss in losses) or 1
    loss_gap = _round_gap(highest)
    top = loss_gap * ceil(highest / loss_gap)

    def x(step: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * step / steps, 1)

    def y(loss: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * loss / top, 1)

    # A line through one point is not drawn, but one from a point to itself is a dot.
    drawn = [*losses, *losses] if len(losses) == 1 else losses
    loss_marks = [loss_gap * n for n in range(round(top / loss_gap) + 1)]
    return Chart(
        points=" ".join(f"{x(step)},{y(loss)}" for step, loss in drawn),
        step_ticks=[Tick(x(n), f"{n:,}") for n in range(0, steps + 1, ceil(_round_gap(steps)))],
        loss_ticks=[Tick(y(loss), f"{loss:g}") for loss in loss_marks],
    )


def _round_gap(span: float) -> float:
    """The smallest of 1, 2 and 5, times a power of ten, that cuts a span into five at most."""
    power = 10.0 ** floor(log10(span / 5))
    return next(gap * power for gap in (1, 2, 5, 10) if gap * power * 5 >= span)
