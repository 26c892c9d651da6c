"""Brings a home up to date, so that each command works on an empty one."""

from celery import current_app
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotation.models.search_index import create_search_indexes
from jobs.models import Queue
from jobs.table_statistics import analyze_all


def prepare_home() -> None:
    with FileLock(settings.HOME / "prepare.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
            analyze_all()
        call_command("createcachetable", verbosity=0)
        create_search_indexes()


def prepare_embedded_broker() -> None:
    """Make its tables and queues now. Two workers that each tried would collide."""
    if settings.EMBEDDED_BROKER:
        with FileLock(settings.HOME / "prepare.lock"), current_app.connection() as broker:
            for queue in Queue.values:
                broker.default_channel.queue_declare(queue)
