"""`bulk_create` for the tables that an import fills by the hundred thousand."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

# SQLite takes 32,766 values a statement, and no table here has 60 columns.
ROWS_PER_STATEMENT = 500

_AS_THEY_ARE = (models.CharField, models.TextField, models.IntegerField, models.BooleanField)


def insert(rows: Sequence[models.Model]) -> None:
    """Store new rows of one model, and give each its id. Their values must be plain and clean.

    `bulk_create` asks of every value whether it is an expression, which costs more than all the
    database's own work.
    """
    if not rows:
        return
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    table, marks = connection.ops.quote_name(meta.db_table), ", ".join(["%s"] * len(fields))
    readers = [_reader(field) for field in fields]

    with connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_PER_STATEMENT):
            batch = rows[start : start + ROWS_PER_STATEMENT]
            places = ", ".join([f"({marks})"] * len(batch))
            cursor.execute(
                f"INSERT INTO {table} ({columns}) VALUES {places} RETURNING id",
                [read(row) for row in batch for read in readers],
            )
            # Ids rise in the order of the rows, but SQLite may return them in any order.
            for row, (pk,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


def _reader(field: "models.Field[Any, Any]") -> Callable[[models.Model], Any]:
    value = attrgetter(field.attname)
    if isinstance(field, (*_AS_THEY_ARE, models.ForeignKey)):
        return value
    prepare: Callable[[Any], Any] = json.dumps
    if not isinstance(field, models.JSONField):
        prepare = partial(field.get_db_prep_save, connection=connections[DEFAULT_DB_ALIAS])
    return lambda row: prepare(value(row))
