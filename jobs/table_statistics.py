"""Runs ANALYZE after bulk writes.

PostgreSQL plans by its last sample of a table, and takes a minute or more to renew it. Where that
sample has no row of a new project, round or generation, it joins by reading one table whole for
each row of another. A query of milliseconds then takes minutes.
"""

import logging
from collections.abc import Iterable
from functools import cache, partial

from django.apps import apps
from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import Model

from jobs.models import Chunk, Job

# With fewer rows, even a bad query plan is fast.
BULK_ROWS = 100
# A job's item can be many rows, as a question with many samples is. Its chunks are then short.
BULK_CHUNKS = 4
# Autovacuum gives way to a lock that has been wanted for a second.
LOCK_TIMEOUT = "2s"

logger = logging.getLogger(__name__)


def renew_statistics(*tables: type[Model], rows: int) -> None:
    """Sample tables in which so many rows have changed. It waits for the commit, to hold no row."""
    if rows >= BULK_ROWS and connection.vendor == "postgresql":
        transaction.on_commit(partial(analyze, tables))


def has_outgrown_sample(before: int, after: int) -> bool:
    """For rows that come in batches: whether they have passed 100, 400, 1,600 and so on."""
    mark = BULK_ROWS
    while mark <= before:
        mark *= 4
    return after >= mark


def renew_job_statistics(job_id: int, *, new_items: int = 0) -> None:
    """Sample a job's tables as the job grows, and when it has ended in any way."""
    if connection.vendor != "postgresql" or not (job := Job.objects.filter(pk=job_id).first()):
        return
    if not (tables := tables_of(job)):
        return
    if job.is_active:
        is_due = has_outgrown_sample(job.done - new_items, job.done)
    else:
        chunks = job.chunks.filter(state=Chunk.State.DONE)
        is_due = job.done >= BULK_ROWS or chunks.count() >= BULK_CHUNKS
    if is_due:
        transaction.on_commit(partial(analyze, tables))


def tables_of(job: Job) -> list[type[Model]]:
    return [apps.get_model(label) for label in settings.JOB_TABLES.get(job.kind, [])]


def analyze(tables: Iterable[type[Model]]) -> None:
    """Sample these tables now. A failure is only logged, since the rows themselves are stored."""
    if connection.vendor != "postgresql":
        return
    for table in tables:
        try:
            _analyze(connection.ops.quote_name(table._meta.db_table))
        except Error as error:
            logger.warning("Could not analyze %s: %s", table._meta.db_table, str(error).strip())


@transaction.atomic
def _analyze(table: str) -> None:
    with connection.cursor() as cursor:
        # LOCAL, since behind a pooler the next transaction on this connection is someone else's.
        cursor.execute("SET LOCAL lock_timeout = %s", [LOCK_TIMEOUT])
        cursor.execute(f"SELECT FROM {table} LIMIT 1")
        # A sample of no rows would mislead the planner about the next ones.
        if not cursor.rowcount:
            return
        notices = connection.connection.notices
        notices.clear()
        cursor.execute(f"ANALYZE {table}")
    # For a role that may not analyze the table, PostgreSQL only sends a warning.
    for notice in notices:
        _warn_once(notice.strip())


@cache
def _warn_once(notice: str) -> None:
    logger.warning("Pages may be slow until autovacuum has run. PostgreSQL said: %s", notice)


def analyze_all() -> None:
    """After migrations, whose new tables and columns have no statistics."""
    models = apps.get_models(include_auto_created=True)
    analyze(model for model in models if model._meta.managed and not model._meta.proxy)
