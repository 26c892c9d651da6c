"""Subqueries, as columns or conditions of another query."""

from typing import Any

from django.db.models import (
    BooleanField,
    F,
    Func,
    IntegerField,
    Model,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
)
from django.db.models.functions import StrIndex
from django.db.models.lookups import Exact, GreaterThan, IsNull


def subquery_count(rows: QuerySet[Any]) -> Subquery:
    """Count a queryset's rows in a subquery, for use in `annotate`."""
    size = Func(F("pk"), function="COUNT", output_field=IntegerField())
    return Subquery(rows.order_by().values(size=size))


def has_row(model: type[Model], **equal: F | int) -> Func:
    """Whether a row has these foreign keys. `F` names a column of the outer query."""
    keys = ", ".join(f"sub.{name}_id" for name in equal)
    exists = f"EXISTS (SELECT 1 FROM {model._meta.db_table} sub WHERE ({keys}) = (%(expressions)s))"
    return Func(*equal.values(), template=exists, output_field=BooleanField())


def has_substring(text: F | Subquery, sought: str) -> Q:
    """Like `__contains`, but it compares exactly on SQLite, and uses no index on PostgreSQL."""
    return Q(GreaterThan(StrIndex(text, Value(sought)), 0))


class IsAmong(Func):
    """Like `__in`, but PostgreSQL runs the subquery first and then looks up each of its values.

    With IN and a LIMIT it may read the outer table in order instead, hoping to stop early.
    """

    template = "(%(expressions)s)"
    arg_joiner = " IN "
    output_field = BooleanField()

    def __init__(self, column: str, values: QuerySet[Any, Any]) -> None:
        super().__init__(F(column), Subquery(values))

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        template = "(%(expressions)s))"
        return self.as_sql(compiler, connection, template=template, arg_joiner=" = ANY(ARRAY")


class MetadataText(Func):
    """The value of one key of a JSON object as text, the same on both databases.

    Django's own lookups take a key of digits for an index, and tell 2 from "2".
    """

    output_field = TextField()

    def __init__(self, column: str, key: str) -> None:
        super().__init__(F(column), Value(key))

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="(%(expressions)s)", arg_joiner=" ->> ")

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        text = "CASE WHEN type IN ('true', 'false') THEN type ELSE CAST(value AS TEXT) END"
        template = f"(SELECT {text} FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ")


def has_metadata(wanted: str, column: str = "metadata") -> Q:
    """The condition for "level=hard", or for "level" with any value."""
    key, equals, value = wanted.partition("=")
    text = MetadataText(column, key.strip())
    return Q(Exact(text, value.strip()) if equals else IsNull(text, False))


class JSONArrayLength(Func):
    """The length of a list in a JSON column, without fetching the list."""

    function = "JSON_ARRAY_LENGTH"
    output_field = IntegerField()

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="JSONB_ARRAY_LENGTH", **context)
