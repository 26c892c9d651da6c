import logging
from typing import Any

from django.apps import AppConfig, apps
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

logger = logging.getLogger(__name__)


class ChainmarkConfig(AppConfig):
    name = "chainmark"

    def ready(self) -> None:
        import chainmark.celery  # noqa: F401  (makes it the app that `jobs` sends through)

        connection_created.connect(_turn_jit_off)
        post_migrate.connect(_index_for_search, sender=apps.get_app_config("annotation"))


def _index_for_search(**_: Any) -> None:
    from annotation.models.search_index import create_search_indexes

    if warning := create_search_indexes():
        logger.warning(warning)


def _turn_jit_off(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """PostgreSQL never samples a table of a few rows, and guesses that it has hundreds. A join of
    several then seems worth compiling, which takes up to seconds for a query of a millisecond."""
    if connection.vendor == "postgresql":
        # Not among the connection's options, which a pooler may refuse.
        with connection.cursor() as cursor:
            cursor.execute("SET jit = off")
