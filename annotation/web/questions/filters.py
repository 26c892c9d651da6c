from collections.abc import Mapping
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models.annotations import Annotation
from annotation.models.gold import GoldItem
from annotation.models.projects import Project
from annotation.models.questions import Chain, Split, model_names
from annotation.models.rounds import Purpose, Round, Skip
from annotation.web.filters import (
    ConditionFilter,
    IdFilter,
    MetadataFilter,
    Options,
    ProjectFilterSet,
    SearchFilter,
    each_value,
)

_HAS_CHAIN = Q(Exists(Chain.objects.filter(question=OuterRef("pk"))))
# Not `_has`, since it is negated too: PostgreSQL is slow at NOT IN on many rows.
_IS_ANNOTATED = Q(Exists(Annotation.objects.counting().filter(chain=OuterRef("pk"))))


def model_choices(project: Project) -> list[tuple[str, str]]:
    return [(name, name) for name in model_names(project)]


def _models(project: Project) -> Options:
    return each_value(model_choices(project), "model")


def _rounds(project: Project) -> Options:
    return {str(each.pk): (each.name, _is_in(each)) for each in project.rounds.order_by("pk")}


def _has(rows: QuerySet[Any]) -> Q:
    return Q(pk__in=rows.values("chain"))


def _has_disagreement(project: Project) -> Q:
    return _has(project.annotations.filter(disagrees=True))


def _is_in(round: Round) -> Q:
    """The chains that a round counts as its own, which leaves out gold that was mixed in."""
    if round.is_qualification:
        return _has(round.gold_items.all())
    return _has(round.assignments.filter(purpose=Purpose.DATA))


def _archived() -> ConditionFilter:
    options = {"yes": ("Only archived", Q(is_archived=True)), "any": ("Archived or not", Q())}
    return ConditionFilter("Archived", options, empty_label="Not archived")


def as_listed(rows: QuerySet[Any], query: Mapping[str, Any]) -> QuerySet[Any]:
    """A list leaves archived rows out unless it is asked for them."""
    return rows if query.get("archived") else rows.filter(is_archived=False)


class QuestionFilterSet(ProjectFilterSet):
    search = SearchFilter()
    split = ConditionFilter("Split", each_value(Split.choices, "split"))
    has = ConditionFilter(
        "Has",
        {
            "chain": ("A chain", _HAS_CHAIN),
            "no_chain": ("No chain", ~_HAS_CHAIN),
            "no_reference": ("No reference", Q(reference="")),
        },
    )
    metadata = MetadataFilter("metadata")
    archived = _archived()


class ChainFilterSet(ProjectFilterSet):
    search = SearchFilter()
    split = ConditionFilter("Split", each_value(Split.choices, "question__split"))
    model = ConditionFilter("Model", _models, "A model's name.")
    round = ConditionFilter("Round", _rounds, "A round's id.")
    state = ConditionFilter(
        "State",
        {
            "annotated": ("Annotated", _IS_ANNOTATED),
            "not_annotated": ("Not annotated", ~_IS_ANNOTATED),
            "disagreeing": ("Annotators disagree", _has_disagreement),
            "final": ("Has a final annotation", _has(Annotation.objects.filter(is_final=True))),
            "gold": ("A gold item", _has(GoldItem.objects.filter(is_retired=False))),
            "skipped": ("Skipped", _has(Skip.objects.all())),
            "unparsed": ("Not parsed", Q(is_parsed=False)),
            "cut_off": ("Cut off", Q(is_cut_off=True)),
        },
    )
    metadata = MetadataFilter("question__metadata")
    archived = _archived()


class ChainApiFilterSet(ChainFilterSet):
    question = IdFilter()
