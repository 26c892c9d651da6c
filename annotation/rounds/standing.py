"""Where a person stands in a round, read from an index so that their history adds no cost."""

from typing import Any

from django.db.models import Expression, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotation.projects.models import Annotator
from annotation.rounds.eligibility import places_for
from annotation.rounds.models import Assignment, Round


def with_standing(rounds: QuerySet[Round], annotator: Annotator) -> QuerySet[Any]:
    """Give each round the person's `turns` so far, and the `start` of the places left for them.

    Someone far ahead of the team leaves a long trail of places that wait for a second opinion.
    So behind the furthest that they have reached, only places that came free again are looked at.
    """
    own = Assignment.objects.filter(round=OuterRef("pk"), annotator=annotator)
    places = places_for(annotator).filter(round=OuterRef("pk"))
    behind = places.filter(position__lt=OuterRef("reached"), leased_until__isnull=False)
    ahead = places.filter(position__gte=OuterRef("reached"))
    return rounds.alias(reached=_highest("position", own)).annotate(
        turns=_highest("turn", own), start=Coalesce(_first(behind), _first(ahead))
    )


def next_turn(round: Round, annotator: Annotator) -> Expression:
    return _highest("turn", Assignment.objects.filter(round=round, annotator=annotator)) + 1


def _highest(field: str, assignments: QuerySet[Assignment]) -> Expression:
    return Coalesce(Subquery(assignments.order_by(f"-{field}").values(field)[:1]), 0)


def _first(places: QuerySet[Assignment]) -> Subquery:
    return Subquery(places.order_by("position").values("position")[:1])
