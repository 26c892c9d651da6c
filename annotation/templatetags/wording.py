"""How values are put into words. Every template has these filters."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import template

from annotation.annotations.checks import CHECKS
from annotation.annotations.content import NO_ERROR
from annotation.projects.error_types import COLOURS
from annotation.projects.models import ErrorType, Project, Role
from annotation.text.counts import counted, gigabytes
from annotation.text.steps import step_name

register = template.Library()
register.filter(counted)
register.filter(gigabytes)
register.filter(step_name)

UNDEFINED = "–"


@register.filter
def as_answer(answer: str | None) -> str:
    return {"yes": "Yes", "no": "No"}.get(answer or "", answer or "no answer")


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return UNDEFINED if share is None else f"{share:.{decimals}%}"


@register.filter
def points(difference: float) -> str:
    return f"{difference * 100:+.0f}".replace("-", "−")


@register.filter
def minutes(milliseconds: float | None) -> str:
    if milliseconds is None:
        return UNDEFINED
    return "{}:{:02}".format(*divmod(round(milliseconds / 1000), 60))


@register.filter
def flag_name(flag: str) -> str:
    return CHECKS[flag].name if flag in CHECKS else flag


@register.filter
def role_names(roles: Iterable[str]) -> str:
    return ", ".join(Role(role).label for role in roles)


@register.filter
def type_in(key: str, project: Project) -> ErrorType:
    if key == NO_ERROR:
        return ErrorType(key=key, name="No error", colour=COLOURS)
    return project.types[key]


@register.filter
def at(mapping: Mapping[str, Any] | None, key: str) -> Any:
    return mapping.get(key) if mapping else None


@register.filter
def step_names(steps: list[int]) -> str:
    return ", ".join(map(step_name, steps)) or "whole chain"


@register.filter
def working_time(milliseconds: float) -> str:
    whole_minutes = max(round(milliseconds / 60_000), 1)
    if whole_minutes < 90:
        return counted(whole_minutes, "working minute")
    return counted(round(whole_minutes / 60), "working hour")
