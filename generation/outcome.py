"""What has come of a generation so far."""

from dataclasses import dataclass

from django.db.models import Count, Q

from generation.models import Generation


@dataclass(frozen=True)
class Outcome:
    chains: int
    unparsed: int
    too_long: int
    warned: int


def outcome_of(generation: Generation) -> Outcome:
    counts = generation.items.aggregate(
        chains=Count("chain"),
        unparsed=Count("pk", filter=Q(chain__is_parsed=False)),
        too_long=Count("pk", filter=Q(is_too_long=True)),
        warned=Count("pk", filter=~Q(warnings=[])),
    )
    return Outcome(**counts)
