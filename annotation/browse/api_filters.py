"""The pages' filters, as the API's query parameters."""

from typing import Any

from django.core.exceptions import ValidationError as DjangoValidationError
from django.db.models import QuerySet
from rest_framework.exceptions import ValidationError
from rest_framework.fields import get_error_detail
from rest_framework.filters import BaseFilterBackend
from rest_framework.request import Request

from accounts.api.serializers import refuse_unknown
from annotation.browse.filters import OneOf
from annotation.projects.models import Project

PAGING = ["cursor", "page_size"]
# The filters whose choices differ from project to project.
OPEN_ENDED = {
    "search": "Words that the text holds, in any case.",
    "round": "A round's id.",
    "annotator": "An annotator's id.",
    "model": "A model's name.",
    "type": "An error type's key, or `none`.",
}


class FormFilters(BaseFilterBackend):
    """Applies the form that a view names as its `filters`."""

    def filter_queryset(self, request: Request, queryset: QuerySet[Any], view: Any) -> Any:
        if view.detail:
            return queryset
        query, paging = request.query_params, PAGING if view.action == "list" else []
        if not hasattr(view, "filters"):
            refuse_unknown(query, paging)
            return queryset
        form = view.filters(query, view.project)
        refuse_unknown(query, [*form.fields, *paging])
        if not form.is_valid():
            raise ValidationError(get_error_detail(DjangoValidationError(form.errors.as_data())))
        return form.apply(queryset)

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        fields = view.filters({}, Project(pk=0)).fields if hasattr(view, "filters") else {}
        return [{"name": name, "in": "query", **_described(name, f)} for name, f in fields.items()]


def _described(name: str, field: Any) -> dict[str, Any]:
    if name in OPEN_ENDED or not isinstance(field, OneOf):
        return {"description": OPEN_ENDED.get(name, field.label or ""), "schema": {"type": "string"}}
    labels = {key: label for key, label in field.choices if key}  # type: ignore[misc,union-attr]
    return {
        "description": "\n".join(f"- `{key}`: {label}" for key, label in labels.items()),
        "schema": {"type": "string", "enum": list(labels)},
    }
