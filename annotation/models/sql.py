"""Plain SQL, for the queries that every submit makes.

Django takes about five times as long to build one of these from a QuerySet as the database takes to
answer it. Everywhere else that does not matter, so use the ORM.
"""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models

# SQLite has one lock for all rows, and before 3.38 no operator for JSON.
_ROW_LOCK = re.compile(r"FOR (NO KEY )?UPDATE[\w ,]*")
_JSON_KEY = re.compile(r"([\w.]+) -> '(\w+)'")


class Statement:
    """SQL as PostgreSQL takes it, with named parameters. It runs on SQLite too.

    A row is a tuple. With `Draft` and `Chain` as the models, the SQL must begin with
    `SELECT draft.*, chain.*`, and a row begins with a draft and a chain.
    """

    def __init__(self, sql: str, *selected: type[models.Model]) -> None:
        self._readers = [_Reader(model) for model in selected]
        for reader in self._readers:
            sql = sql.replace(f"{reader.alias}.*", reader.columns, 1)
        for_sqlite = _JSON_KEY.sub(r"json_extract(\1, '$.\2')", _ROW_LOCK.sub("", sql))
        self._sql = {"postgresql": sql, "sqlite": for_sqlite}

    def rows(self, **parameters: Any) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        stored = {name: _as_stored(value, connection) for name, value in parameters.items()}
        with connection.cursor() as cursor:
            cursor.execute(self._sql[connection.vendor], stored)
            rows = map(iter, cursor.fetchall())
        return [(*(reader.read(row) for reader in self._readers), *row) for row in rows]

    def first(self, **parameters: Any) -> Any:
        return next(iter(self.rows(**parameters)), None)


def save_row(row: models.Model) -> None:
    """As `row.save()` with no signals. A row that is not new must still be in its table."""
    is_new, connection = row._state.adding, connections[DEFAULT_DB_ALIAS]
    fields, statement = _saving(type(row), is_new=is_new)
    values = {f.attname: f.get_db_prep_save(f.pre_save(row, is_new), connection) for f in fields}
    [(row.pk,)] = statement.rows(id=row.pk, **values)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@cache
def _saving(model: Any, *, is_new: bool) -> tuple[list[Any], Statement]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    table, columns = model._meta.db_table, ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(f"%({field.attname})s" for field in fields)
    insert = f"INSERT INTO {table} ({columns}) VALUES ({values})"
    update = f"UPDATE {table} SET ({columns}) = ({values}) WHERE id = %(id)s"
    return fields, Statement(f"{insert if is_new else update} RETURNING id")


class _Reader:
    """Makes a model's instances from its columns, as a QuerySet would."""

    def __init__(self, model: type[models.Model]) -> None:
        fields = model._meta.concrete_fields
        self.model, self.alias = model, model._meta.model_name
        self.columns = ", ".join(f'{self.alias}."{field.column}"' for field in fields)
        self._names = [field.attname for field in fields]
        self._converters = [(n, f) for n, f in enumerate(map(_converter, fields)) if f]

    def read(self, row: Iterator[Any]) -> models.Model:
        values = list(islice(row, len(self._names)))
        for index, convert in self._converters:
            if values[index] is not None:
                values[index] = convert(values[index])
        return self.model.from_db(DEFAULT_DB_ALIAS, self._names, values)


def _converter(field: Any) -> Callable[[Any], Any] | None:
    if hasattr(field, "from_db_value"):
        return lambda value: field.from_db_value(value, None, connections[DEFAULT_DB_ALIAS])
    if isinstance(field, models.DateTimeField):
        return lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return field.to_python if isinstance(field, models.BooleanField | models.UUIDField) else None


_FIELDS: dict[type, Any] = {datetime: models.DateTimeField(), UUID: models.UUIDField()}


def _as_stored(value: Any, connection: Any) -> Any:
    field = _FIELDS.get(type(value))
    return field.get_db_prep_value(value, connection) if field else value
