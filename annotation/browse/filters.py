"""The filters that a list keeps in its address. Pages and the API share them."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.annotations.checks import CHECKS
from annotation.annotations.content import NO_ERROR
from annotation.annotations.models import COUNTING, Annotation, Dispute, Revision, State
from annotation.gold.models import GoldItem
from annotation.projects.models import Project
from annotation.questions.models import Chain, Split
from annotation.review.models import Review, Verdict
from annotation.rounds.models import Purpose, Round, Skip
from annotation.text.fingerprints import folded

Options = Mapping[str, tuple[str, Q]]


class OneOf(forms.ChoiceField):
    """A list of named conditions. Its cleaned value is the chosen one."""

    def __init__(self, options: Options | Callable[[], Options], **kwargs: Any) -> None:
        # Those that take a query wait until they are shown or chosen, which no schema does.
        self.options = cache(options if callable(options) else lambda: options)
        super().__init__(choices=self._labels, required=False, **kwargs)

    def clean(self, value: Any) -> Q:
        chosen = super().clean(value)
        return self.options()[chosen][1] if chosen else Q()

    def _labels(self) -> list[tuple[str, str]]:
        return [("", "Any"), *((key, label) for key, (label, _) in self.options().items())]


class Search(forms.CharField):
    """Its cleaned value is the condition that a row holds the text, whatever the case."""

    def __init__(self, holds: Callable[[str], Q]) -> None:
        self.holds = holds
        super().__init__(label="Search", required=False, max_length=500, widget=forms.SearchInput)

    def clean(self, value: Any) -> Q:
        sought = super().clean(value)
        return self.holds(sought) if sought else Q()


class Filters(forms.Form):
    def __init__(self, data: Mapping[str, Any], project: Project) -> None:
        super().__init__(data)
        self.fields = self.fields_for(project)

    def fields_for(self, project: Project) -> dict[str, forms.Field]:
        raise NotImplementedError

    def apply(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """A filter that cannot be read matches nothing, so that no action reaches too far."""
        return rows.filter(*self.cleaned_data.values()) if self.is_valid() else rows.none()


class QuestionFilters(Filters):
    def fields_for(self, project: Project) -> dict[str, forms.Field]:
        has_chain = Q(Exists(Chain.objects.filter(question=OuterRef("pk"))))
        return {
            "search": Search(lambda text: _holds(text) | Q(external_id=text)),
            "split": OneOf(_each(Split.choices, "split")),
            "has": OneOf(
                {
                    "chain": ("A chain", has_chain),
                    "no_chain": ("No chain", ~has_chain),
                    "no_reference": ("No reference", Q(reference="")),
                }
            ),
        }


class ChainFilters(Filters):
    def fields_for(self, project: Project) -> dict[str, forms.Field]:
        # Not `_has`, which is negated below: PostgreSQL is slow at NOT IN on many rows.
        annotated = Q(Exists(Annotation.objects.counting().filter(chain=OuterRef("pk"))))
        return {
            "search": Search(lambda text: _holds(text) | _holds(text, "question__search_text")),
            "split": OneOf(_each(Split.choices, "question__split")),
            "model": OneOf(lambda: _each(model_choices(project), "model")),
            "round": OneOf(
                lambda: {
                    str(round.pk): (round.name, _is_in(round))
                    for round in project.rounds.order_by("pk")
                }
            ),
            "state": OneOf(
                {
                    "annotated": ("Annotated", annotated),
                    "not_annotated": ("Not annotated", ~annotated),
                    "disagreeing": (
                        "Annotators disagree",
                        _has(project.annotations.filter(disagrees=True)),
                    ),
                    "final": (
                        "Has a final annotation",
                        _has(Annotation.objects.filter(is_final=True)),
                    ),
                    "gold": ("A gold item", _has(GoldItem.objects.filter(is_retired=False))),
                    "skipped": ("Skipped", _has(Skip.objects.all())),
                    "unparsed": ("Not parsed", Q(is_parsed=False)),
                }
            ),
        }


class AnnotationFilters(Filters):
    def fields_for(self, project: Project) -> dict[str, forms.Field]:
        annotators = project.annotators.select_related("user").order_by("pk")
        rounds = project.rounds.order_by("pk").values_list("pk", "name")
        flags = {key: (each.name, Q(flags__has=key)) for key, each in CHECKS.items()}
        faults = Review.objects.exclude(verdict=Verdict.ACCEPTED)
        blind_misses = Revision.objects.filter(
            number=1, saw_reference=False, flags__has="answer_disagrees"
        )
        counts = Q(state__in=COUNTING, purpose=Purpose.DATA)
        done = Q(state__in=[*COUNTING, State.RETURNED], purpose=Purpose.DATA)
        is_scored = ~Q(purpose=Purpose.DATA) & ~Q(chain__gold_item__is_retired=True)
        return {
            "search": Search(lambda text: _annotation_holds(project, text)),
            "round": OneOf(lambda: _each(rounds, "round")),
            "annotator": OneOf(lambda: _each(((it.pk, str(it)) for it in annotators), "annotator")),
            "state": OneOf(
                {"counting": ("Counts", counts), "done": ("Counts or is returned", done)}
                | _each(State.choices, "state")
            ),
            "type": OneOf(lambda: _types(project), label="Error type"),
            "flag": OneOf(
                {"any": ("Flagged", ~Q(flags=[])), "none": ("Not flagged", Q(flags=[]))} | flags
            ),
            "only": OneOf(
                {
                    "disputed": ("Disputes", Q(pk__in=Dispute.objects.values("annotation"))),
                    "disagreeing": ("Disagreements", Q(disagrees=True)),
                    "missed": (
                        "Missed the reference at first",
                        counts & Q(pk__in=blind_misses.values("annotation")),
                    ),
                    "faulted": (
                        "Corrected, returned or rejected",
                        Q(pk__in=faults.values("revision__annotation")),
                    ),
                    "gold": ("Answers to gold items", is_scored),
                    "final": ("Final annotations", Q(is_final=True)),
                },
                label="Only",
            ),
        }


def model_choices(project: Project) -> list[tuple[str, str]]:
    return sorted(project.chains.exclude(model="").values_list("model", "model").distinct())


def _each(choices: Iterable[tuple[Any, Any]], field: str) -> dict[str, tuple[str, Q]]:
    return {str(value): (label, Q(**{field: value})) for value, label in choices}


def _types(project: Project) -> Options:
    types = {key: (each.name, Q(error_types__has=key)) for key, each in project.types.items()}
    return {NO_ERROR: ("No error", Q(error_types=[]))} | types


def _has(rows: QuerySet[Any]) -> Q:
    return Q(pk__in=rows.values("chain"))


def _is_in(round: Round) -> Q:
    """The chains that a round counts as its own, which gold that was mixed in is not."""
    if round.is_qualification:
        return _has(round.gold_items.all())
    return _has(round.assignments.filter(purpose=Purpose.DATA))


def _holds(text: str, column: str = "search_text") -> Q:
    return Q(**{f"{column}__contains": folded(text)})


def _annotation_holds(project: Project, text: str) -> Q:
    """A union reads each text once. A join would read a chain's for each of its annotations."""
    revisions = Revision.objects.filter(_holds(text), is_latest=True).values("annotation")
    in_chain = Annotation.objects.filter(chain__in=project.chains.filter(_holds(text)))
    questions = project.questions.filter(_holds(text))
    in_question = Annotation.objects.filter(chain__question__in=questions)
    return Q(pk__in=revisions.union(in_chain.values("pk"), in_question.values("pk"), all=True))
