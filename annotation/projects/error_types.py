"""A project's error types."""

from itertools import chain, count

from django.db import transaction
from django.utils.text import slugify

from accounts.refusal import Refusal
from annotation.annotations.content import NO_ERROR
from annotation.projects.models import ErrorType, Project
from annotation.quality.agreement import ANY_ERROR

# The stylesheet keeps the one after these for "no error".
COLOURS = 8
# The editor's own keys.
RESERVED_KEYS = "acdegjknqrswx"


def add_error_type(
    *, project: Project, key: str, name: str, definition: str, example: str = ""
) -> ErrorType:
    """Add a type, with the next colour and the first letter of its name that is a free key."""
    others = list(project.error_types.all())
    taken = RESERVED_KEYS + "".join(other.shortcut for other in others)
    free = (c for c in name.lower() if c.isascii() and c.isalpha() and c not in taken)
    vars(project).pop("types", None)
    return project.error_types.create(
        key=key,
        name=name,
        definition=definition,
        example=example,
        shortcut=next(free, ""),
        colour=len(others) % COLOURS,
    )


@transaction.atomic
def save_error_type(project: Project, error_type: ErrorType) -> ErrorType:
    """Add, reword or retire a type. Its key stays, so past annotations do not change."""
    project.lock()
    others = list(project.error_types.exclude(pk=error_type.pk))
    if error_type.name.casefold() in {other.name.casefold() for other in others} | {"no error"}:
        raise Refusal(f"There is an error type called “{error_type.name}” already.")
    if error_type.is_retired and all(other.is_retired for other in others):
        raise Refusal("A project needs at least one error type that is not retired.")
    if error_type.pk:
        error_type.save()
        return error_type

    stem = slugify(error_type.name).replace("-", "_")[:40] or "error"
    taken = {NO_ERROR, ANY_ERROR, *(other.key for other in others)}
    keys = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return add_error_type(
        project=project,
        key=next(key for key in keys if key not in taken),
        name=error_type.name,
        definition=error_type.definition,
        example=error_type.example,
    )
