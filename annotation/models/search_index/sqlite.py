"""An FTS5 table of trigrams beside each table, which triggers keep up to date.

It stores neither the text nor where a trigram stands in it. That keeps it small and quick to write,
and means that the rows it finds are only candidates.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from django.db import NotSupportedError, connection, transaction
from django.db.models import Q
from django.db.models.expressions import RawSQL

_FTS5 = "fts5(text, tokenize='trigram case_sensitive 1', content='', detail=none, columnsize=0)"
# With two more characters at its end, each character of a text begins a trigram.
_PADDED = "search_text || '  '"
_EVENTS = ("insert", "update", "delete")
# More would rule out few further rows.
_MOST_TRIGRAMS = 64
# The tokenizer reads these two as the replacement character.
_AS_TOKENIZED = str.maketrans("\ufffe\uffff", "\ufffd\ufffd")
# Few enough that other writers hardly wait.
_PAGES_AT_ONCE = 500


def create(tables: Sequence[str]) -> None:
    if not _has_trigram_tokenizer():
        # Triggers that another build of SQLite made would fail every write.
        for table in filter(_is_indexed, tables):
            _drop_triggers(table)
        raise NotSupportedError("it needs SQLite 3.34 or later, built with FTS5")
    for table in tables:
        if not _is_indexed(table):
            _build(table)


@transaction.atomic
def _build(table: str) -> None:
    index = f"{table}_search"
    add = f"INSERT INTO {index} (rowid, text) VALUES (new.id, new.{_PADDED});"
    remove = f"INSERT INTO {index} ({index}, rowid, text) VALUES ('delete', old.id, old.{_PADDED});"
    drop([table])
    _execute(
        f"CREATE VIRTUAL TABLE {index} USING {_FTS5}",
        f"CREATE VIRTUAL TABLE {index}_terms USING fts5vocab({index}, instance)",
        f"INSERT INTO {index} (rowid, text) SELECT id, {_PADDED} FROM {table} ORDER BY id",
        f"CREATE TRIGGER {index}_insert AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {index}_delete AFTER DELETE ON {table} BEGIN {remove} END",
        f"CREATE TRIGGER {index}_update AFTER UPDATE OF search_text ON {table} "
        f"WHEN new.search_text != old.search_text BEGIN {remove} {add} END",
    )


def drop(tables: Sequence[str]) -> None:
    for table in tables:
        _drop_triggers(table)
        _execute(*(f"DROP TABLE IF EXISTS {table}_{name}" for name in ("search_terms", "search")))


def compact(tables: Sequence[str]) -> None:
    """FTS5 only marks a row as deleted, until it merges the segments that hold it."""
    for table in filter(_is_indexed, tables):
        # A negative number starts a merge of all segments, and a positive one goes on with it.
        pages = -_PAGES_AT_ONCE
        while _merge(f"{table}_search", pages):
            pages = _PAGES_AT_ONCE


@transaction.atomic
def _merge(index: str, pages: int) -> bool:
    """Say whether there was anything to merge."""
    before: int = connection.connection.total_changes
    _execute(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', {pages})")
    return bool(connection.connection.total_changes > before + 1)


def candidates(table: str, sought: str) -> Q:
    if not _is_indexed(table):
        return Q()
    index, sought = f"{table}_search", sought.translate(_AS_TOKENIZED)
    if len(sought) < 3:
        beginning_so = f"SELECT doc FROM {index}_terms WHERE term >= %s AND term <= %s"
        return Q(pk__in=RawSQL(beginning_so, [sought, sought + "\U0010ffff" * 2]))
    trigrams = list(dict.fromkeys(sought[at : at + 3] for at in range(len(sought) - 2)))
    # In quotes, nothing is an operator.
    query = " ".join('"{}"'.format(each.replace('"', '""')) for each in trigrams[:_MOST_TRIGRAMS])
    return Q(pk__in=RawSQL(f"SELECT rowid FROM {index} WHERE {index} MATCH %s", [query]))


def _is_indexed(table: str) -> bool:
    """An index that lacks a trigger may have missed a write, so it counts for nothing."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = %s", [table]
        )
        return {name for (name,) in cursor.fetchall()}.issuperset(_triggers(table))


def _has_trigram_tokenizer() -> bool:
    with closing(sqlite3.connect(":memory:")) as trial:
        try:
            trial.execute(f"CREATE VIRTUAL TABLE trial USING {_FTS5}")
        except sqlite3.OperationalError:
            return False
    return True


def _triggers(table: str) -> list[str]:
    return [f"{table}_search_{event}" for event in _EVENTS]


def _drop_triggers(table: str) -> None:
    _execute(*(f"DROP TRIGGER IF EXISTS {name}" for name in _triggers(table)))


def _execute(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
