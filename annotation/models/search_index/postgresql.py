"""Two GIN indexes a table: one of trigrams, which LIKE uses unasked, and one of characters.

pg_trgm leaves out symbols, and cannot find a word of two characters, as most Chinese words are.
"""

import re
from collections.abc import Sequence

from django.db import connection, transaction
from django.db.models import BooleanField, F, Func, Q, Value

# Nearly every text has these, so an index of them would rule out nothing.
_EVERYWHERE = "[a-z .,]+"
_CHARACTERS = f"string_to_array(regexp_replace({{}}, '{_EVERYWHERE}', '', 'g'), NULL)"
_TRIGRAM = re.compile("[a-z0-9]{3}")


def create(tables: Sequence[str]) -> None:
    # These first, since they need no extension, which the role may not be allowed to create.
    for table in tables:
        _create_index(table, "characters", f"({_CHARACTERS.format('search_text')})")
    for table in tables:
        _create_index(table, "trigrams", "search_text gin_trgm_ops", extension="pg_trgm")


def _create_index(table: str, kind: str, key: str, extension: str = "") -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        # CREATE INDEX IF NOT EXISTS would wait for the table's writers even if it does exist.
        cursor.execute("SELECT to_regclass(%s) IS NULL", [f"{table}_{kind}"])
        if cursor.fetchone()[0]:
            if extension:
                cursor.execute(f"CREATE EXTENSION IF NOT EXISTS {extension}")
            cursor.execute(f"CREATE INDEX {table}_{kind} ON {table} USING gin ({key})")


def drop(tables: Sequence[str]) -> None:
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"DROP INDEX IF EXISTS {table}_characters, {table}_trigrams")


def has_characters_of(sought: str) -> Q:
    """A condition for the index of characters, if the trigrams may not serve and this index can."""
    if _TRIGRAM.search(sought) or re.fullmatch(_EVERYWHERE, sought):
        return Q()
    characters = _CHARACTERS.format("%(expressions)s")
    sets = (Func(text, template=characters) for text in (F("search_text"), Value(sought)))
    template = "(%(expressions)s)"
    return Q(Func(*sets, template=template, arg_joiner=" @> ", output_field=BooleanField()))
