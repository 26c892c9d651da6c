from collections.abc import Iterable
from typing import Any

from django.db import models
from django.db.models.lookups import Contains


class KeysField(models.Field):
    """A set of slugs, kept as ",a,b," so that SQLite and PostgreSQL alike can filter and group.

    `flags__has="no_answer"` finds one key, and `flags=[]` none.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("default", list)
        super().__init__(*args, **kwargs)

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Iterable[str] | None) -> str | None:
        return None if value is None else ",".join(["", *sorted(set(value)), ""])

    def from_db_value(self, value: str | None, *_: Any) -> list[str]:
        return split_keys(value)


def split_keys(stored: str | None) -> list[str]:
    return [key for key in (stored or "").split(",") if key]


class Has(Contains):
    def get_prep_lookup(self) -> str:
        return f",{self.rhs},"


KeysField.register_lookup(Has, "has")
