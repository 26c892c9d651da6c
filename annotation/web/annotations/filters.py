from django.db.models import Exists, OuterRef, Q

from annotation.models.annotations import COUNTING, Dispute, Revision, State
from annotation.models.projects import Project
from annotation.models.review import Review, Verdict
from annotation.models.rounds import Purpose
from annotation.rules.checks import CHECKS
from annotation.rules.content import NO_ERROR
from annotation.services.assignments import is_stranded
from annotation.web.filters import (
    ConditionFilter,
    IdFilter,
    MetadataFilter,
    Options,
    ProjectFilterSet,
    SearchFilter,
    each_value,
    round_options,
)

_COUNTS = Q(state__in=COUNTING, purpose=Purpose.DATA)
_IS_DONE = Q(state__in=[*COUNTING, State.RETURNED], purpose=Purpose.DATA)
_IS_SCORED = ~Q(purpose=Purpose.DATA) & ~Q(chain__gold_item__is_retired=True)
_FAULTED = Review.objects.exclude(verdict=Verdict.ACCEPTED).values("revision__annotation")
_MISSED = Revision.objects.filter(
    number=1, saw_reference=False, flags__has="answer_disagrees"
).values("annotation")
_BLIND = Revision.objects.first_verdicts()
_IS_SHARED = Q(
    Exists(_BLIND.filter(annotation=OuterRef("pk"))),
    Exists(_BLIND.filter(annotation__chain=OuterRef("chain")).exclude(annotation=OuterRef("pk"))),
)


def _annotators(project: Project) -> Options:
    annotators = project.annotators.select_related("user").order_by("pk")
    return each_value(((each.pk, str(each)) for each in annotators), "annotator")


def _types(project: Project) -> Options:
    types = {key: (each.name, Q(error_types__has=key)) for key, each in project.types.items()}
    return {NO_ERROR: ("No error", Q(error_types=[]))} | types


class AnnotationFilterSet(ProjectFilterSet):
    search = SearchFilter()
    round = ConditionFilter("Round", round_options, "A round's id.")
    annotator = ConditionFilter("Annotator", _annotators, "An annotator's id.")
    state = ConditionFilter(
        "State",
        {
            "counting": ("Counts", _COUNTS),
            "done": ("Counts or is returned", _IS_DONE & ~is_stranded()),
        }
        | each_value(State.choices, "state"),
    )
    type = ConditionFilter("Error type", _types, "An error type's key, or `none`.")
    flag = ConditionFilter(
        "Flag",
        {"any": ("Flagged", ~Q(flags=[])), "none": ("Not flagged", Q(flags=[]))}
        | {key: (check.name, Q(flags__has=key)) for key, check in CHECKS.items()},
    )
    assisted = ConditionFilter(
        "Assisted",
        {"true": ("By a model", Q(assisted=True)), "false": ("Unassisted", Q(assisted=False))},
    )
    only = ConditionFilter(
        "Only",
        {
            "disputed": ("Disputes", Q(pk__in=Dispute.objects.values("annotation"))),
            "disagreeing": ("Disagreements", Q(disagrees=True)),
            "shared": ("Judged blind by someone else too", _IS_SHARED),
            "missed": ("Missed the reference at first", _COUNTS & Q(pk__in=_MISSED)),
            "faulted": ("Corrected, returned or rejected", Q(pk__in=_FAULTED)),
            "gold": ("Answers to gold items", _IS_SCORED),
            "stranded": ("Returned to someone who has left", is_stranded()),
            "final": ("Final annotations", Q(is_final=True)),
        },
    )
    metadata = MetadataFilter("chain__question__metadata")


class AnnotationApiFilterSet(AnnotationFilterSet):
    chain = IdFilter()
    question = IdFilter("chain__question")
