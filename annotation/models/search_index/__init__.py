"""Indexes that find any substring of the `search_text` of questions, chains and revisions.

No migration makes them. What a database can index depends on its build and its role, which may
change, and SQLite drops a table's triggers whenever a migration rebuilds the table. So whatever is
missing is made after each `migrate` and at each start. A search is right without them, only slower.
"""

from django.db import DatabaseError, connection
from django.db.models import F, Model, Q

from annotation.models.annotations import Revision
from annotation.models.expressions import has_substring
from annotation.models.questions import Chain, Question
from annotation.models.search_index import postgresql, sqlite

TABLES = [model._meta.db_table for model in (Question, Chain, Revision)]

_database = sqlite if connection.vendor == "sqlite" else postgresql


def create_search_indexes() -> str:
    """Make those that are missing. Return a warning if the database cannot, or else ""."""
    present = connection.introspection.table_names()
    try:
        _database.create([table for table in TABLES if table in present])
    except DatabaseError as error:
        reason = str(error).partition("\n")[0]
        return f"Searches will be slow in large projects, since their index is missing: {reason}"
    return ""


def drop_search_indexes() -> None:
    _database.drop(TABLES)


def purge_deleted_text() -> None:
    """Rid the indexes of what they still store of deleted rows. On PostgreSQL, autovacuum does."""
    if _database is sqlite:
        sqlite.compact(TABLES)


def holds(model: type[Model], sought: str) -> Q:
    """The condition that a row's `search_text` has this folded text in it, through the index."""
    if _database is sqlite:
        candidates = sqlite.candidates(model._meta.db_table, sought)
        return candidates & has_substring(F("search_text"), sought)
    return Q(search_text__contains=sought) & postgresql.has_characters_of(sought)
