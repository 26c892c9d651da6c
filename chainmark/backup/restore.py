"""Fills an empty home. The tables, their rows and later migrations are all one transaction."""

from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Q
from filelock import FileLock

from annotation.models.imports import Upload
from annotation.models.webhooks import Webhook
from annotation.services.webhooks.owners import revoke
from chainmark.backup import files, schema
from chainmark.backup.archive import Damaged, Manifest, TooNew, reading, table_member
from chainmark.backup.contents import LEFT_OUT, hold_data
from chainmark.backup.rows import load_rows
from jobs.models import ACTIVE, Job, JobState
from jobs.services import stop
from jobs.table_statistics import analyze, analyze_all
from refusals import Refusal

INTERRUPTED = "This job was under way when the backup was made."
RESTORED = "The site was restored from a backup, which holds no secrets."


def restore(path: Path) -> Manifest:
    with reading(path) as (archive, manifest), FileLock(settings.HOME / "prepare.lock"):
        if not schema.are_known(manifest.migrations):
            raise TooNew(manifest.release)
        files.check_keys(manifest.files)
        # Before any table is locked, since it may be a site at work that was named by mistake.
        _check_empty(tables := schema.present_tables())
        new_files = files.not_yet_stored(archive, manifest.files)
        with (
            files.deleted_on_failure() as begun,
            # SQLite alters tables only with its checks off, and cannot switch in a transaction.
            connection.constraint_checks_disabled(),
            transaction.atomic(durable=True),
        ):
            _lock(tables)
            _check_empty(tables)
            if schema.applied_migrations() != manifest.migrations:
                schema.rebuild(tables, manifest.migrations)
                tables = schema.present_tables()
            _load(archive, manifest, tables)
            files.store_files(archive, new_files, begun)
            schema.migrate_forward()
            _settle()
    if schema.applied_migrations() != manifest.migrations:
        analyze_all()
    return manifest


def _check_empty(tables: schema.Tables) -> None:
    if not schema.are_known(schema.applied_migrations()):
        raise Refusal("A newer release of Chainmark has used this database. Name an empty one.")
    if hold_data(tables):
        raise Refusal(
            "This home holds data. Set CHAINMARK_HOME to a new folder, "
            "and DATABASE_URL, if you use it, to an empty database."
        )


def _lock(tables: schema.Tables) -> None:
    """Keep out a site that was started on the empty home. SQLite's transaction does already."""
    if tables and connection.vendor == "postgresql":
        names = (connection.ops.quote_name(model._meta.db_table) for model in tables.values())
        _execute([f"LOCK TABLE {', '.join(names)}"])


def _load(archive: ZipFile, manifest: Manifest, tables: schema.Tables) -> None:
    if odd := (tables.keys() ^ manifest.tables.keys()) - (LEFT_OUT & tables.keys()):
        raise Damaged(f"its tables and its migrations disagree about {min(odd)!r}")
    # What `migrate` put there is in the backup too, under the ids that its other rows refer to.
    names = [model._meta.db_table for model in tables.values()]
    _execute(connection.ops.sql_flush(no_style(), names, reset_sequences=True))
    for label, table in manifest.tables.items():
        with archive.open(table_member(label)) as member:
            try:
                load_rows(tables[label], table, member)
            except (ValueError, TypeError, ValidationError, DataError, IntegrityError) as error:
                reason = str(error).partition("\n")[0].rstrip(".")
                raise Refusal(f"This database cannot take a row of {label}: {reason}.") from None
    connection.check_constraints()
    files.check_keys(set.union(*files.named_by_rows(tables)))
    _execute(connection.ops.sequence_reset_sql(no_style(), list(tables.values())))
    analyze(tables.values())


def _settle() -> None:
    """Clean up work that was running during the backup. Queued jobs stay queued."""
    # A copy of a site must not post to the receivers of the original.
    revoke(Webhook.objects.all(), RESTORED)
    under_way = Q(state=JobState.RUNNING) | Q(state__in=ACTIVE, in_foreground=True)
    for job in Job.objects.filter(under_way):
        stop(job, JobState.FAILED, INTERRUPTED)
    # An import that ended during the backup deleted its file.
    for upload in Upload.objects.all():
        if not default_storage.exists(upload.file.name):
            upload.delete()


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
