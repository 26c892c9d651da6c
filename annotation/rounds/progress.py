"""How far a round has come, in all and for one annotator."""

import math
from typing import Any

from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery

from annotation.rounds.models import Assignment, Purpose, Round


def count_of(rows: QuerySet[Any]) -> Subquery:
    """The number of some rows, as a column of another query."""
    size = Func(F("pk"), function="COUNT", output_field=IntegerField())
    return Subquery(rows.order_by().values(size=size))


def with_progress(rounds: QuerySet[Round]) -> QuerySet[Round]:
    """Give each round `done`, the number of its places that are."""
    left = Assignment.objects.filter(round=OuterRef("pk"), is_done=False, purpose=Purpose.DATA)
    return rounds.annotate(done=F("place_count") - count_of(left)).order_by("pk")


def own_share(round: Round, team_size: int) -> int:
    """How many chains fall to each person if the team shares the round evenly."""
    if round.is_qualification:
        return round.chain_count
    share = min(round.chain_count, math.ceil(round.place_count / max(team_size, 1)))
    return share + (share // (round.gold_every - 1) if round.gold_every else 0)
