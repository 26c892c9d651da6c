from typing import Any

from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created


class ChainmarkConfig(AppConfig):
    name = "chainmark"

    def ready(self) -> None:
        import chainmark.celery  # noqa: F401  (makes it the app that `jobs` sends through)

        connection_created.connect(_turn_jit_off)


def _turn_jit_off(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """PostgreSQL never samples a table of a few rows, and guesses that it has hundreds. A join of
    several then seems worth compiling, which takes up to seconds for a query of a millisecond."""
    if connection.vendor == "postgresql":
        # Not among the connection's options, which a pooler may refuse.
        with connection.cursor() as cursor:
            cursor.execute("SET jit = off")
