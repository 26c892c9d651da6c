"""What the filters of every list are built from. A list's page and its API route share them."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field

from annotation.models.expressions import has_metadata
from annotation.models.projects import Project
from annotation.services.search import plan_search
from jobs.models import JobState

METADATA_HELP = "Of the question, such as level=hard. A key alone finds any value."

# For each value of a filter, its label and the condition that it stands for.
Options = Mapping[str, tuple[str, Q | Callable[[Project], Q]]]


class ProjectFilterSet(filters.FilterSet):
    # Known once `qs` has been read.
    is_slow_to_count = False

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project
        for each in self.filters.values():
            if isinstance(each, ConditionFilter):
                each.bind(project)

    def filter_queryset(self, queryset: QuerySet[Any]) -> Any:
        """A filter that cannot be read matches nothing, so that no action reaches too far."""
        return super().filter_queryset(queryset) if self.is_valid() else queryset.none()


class IdFilter(filters.Filter):
    """The rows that refer to one other row."""

    field_class = forms.IntegerField

    def __init__(self, field_name: str | None = None, description: str = "Its id.") -> None:
        super().__init__(field_name, min_value=1, max_value=2**63 - 1)
        describe(self, description)


class SearchFilter(filters.CharFilter):
    parent: ProjectFilterSet

    def __init__(self) -> None:
        super().__init__(label="Search", max_length=500, widget=forms.SearchInput)
        describe(self, "Words that the text holds, in any case.")

    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        search = plan_search(qs.model, self.parent.project, value or "")
        self.parent.is_slow_to_count = search.is_common
        return qs.filter(search.condition)


class MetadataFilter(filters.CharFilter):
    def __init__(self, field_name: str) -> None:
        widget = forms.TextInput({"placeholder": "key=value", "size": 14})
        super().__init__(field_name, label="Metadata", max_length=500, widget=widget)
        describe(self, METADATA_HELP)

    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        return qs.filter(has_metadata(value, str(self.field_name))) if value else qs


class ConditionFilter(filters.ChoiceFilter):
    """A choice among named conditions.

    Options that differ from project to project are given as a function, with a `description`.
    """

    def __init__(
        self,
        label: str,
        options: Options | Callable[[Project], Options],
        description: str = "",
        empty_label: str = "Any",
    ) -> None:
        super().__init__(label=label, empty_label=empty_label)
        if callable(options):
            self._options_in = options
            describe(self, description)
        else:
            # Behind a function, since each request deep-copies its filters and a query cannot be.
            self._options_in = lambda project: options
            listed = "\n".join(f"- `{key}`: {name}" for key, (name, _) in options.items())
            describe(self, listed, enum=list(options))

    def bind(self, project: Project) -> None:
        """Options that take a query wait until they are shown or chosen."""
        self.project = project
        self.extra["choices"] = lambda: [(key, label) for key, (label, _) in self.options.items()]

    @cached_property
    def options(self) -> Options:
        return self._options_in(self.project)

    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        if not value:
            return qs
        _, condition = self.options[value]
        return qs.filter(condition(self.project) if callable(condition) else condition)


def describe(filter: Any, description: str, **rules: Any) -> None:
    """Say what the API's schema shows for a filter. By default it takes any text."""
    schema = {"type": "string", "description": description, **(rules or {"minLength": 1})}
    extend_schema_field(schema)(filter)


def each_value(choices: Iterable[tuple[Any, Any]], field: str) -> dict[str, tuple[str, Q]]:
    """An option for each value of a field."""
    return {str(value): (label, Q(**{field: value})) for value, label in choices}


def round_options(project: Project) -> Options:
    return each_value(project.rounds.order_by("pk").values_list("pk", "name"), "round")


class JobFilterSet(ProjectFilterSet):
    """For a list of the things that jobs make."""

    job = ConditionFilter("Job", each_value(JobState.choices, "job__state"))
