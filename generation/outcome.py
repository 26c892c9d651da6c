"""What has come of a generation so far."""

from dataclasses import dataclass

from django.db.models import Count, Q

from generation.models import Generation

WRITTEN = Q(is_done=True, is_too_long=False, is_duplicate=False)
# The items that each figure counts.
COUNTED = {
    "chains": WRITTEN,
    "with_reference": WRITTEN & Q(is_right__isnull=False),
    "right": WRITTEN & Q(is_right=True),
    "unparsed": WRITTEN & Q(is_unparsed=True),
    "cut_off": WRITTEN & Q(is_cut_off=True),
    "looping": WRITTEN & Q(is_looping=True),
    "duplicates": Q(is_duplicate=True),
    "too_long": Q(is_too_long=True),
    "warned": ~Q(warnings=[]),
}
_OF_QUESTIONS = {"too_long", "warned"}


@dataclass(frozen=True)
class Outcome:
    chains: int = 0
    with_reference: int = 0
    right: int = 0
    unparsed: int = 0
    cut_off: int = 0
    looping: int = 0
    duplicates: int = 0
    too_long: int = 0
    warned: int = 0

    @property
    def accuracy(self) -> float | None:
        """A chain with no answer counts as wrong."""
        return self.right / self.with_reference if self.with_reference else None


def outcome_of(generation: Generation) -> Outcome:
    counts = {
        name: Count("question", filter=which, distinct=name in _OF_QUESTIONS)
        for name, which in COUNTED.items()
    }
    return Outcome(**generation.items.aggregate(**counts))
