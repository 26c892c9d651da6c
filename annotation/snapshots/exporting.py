"""Writes a snapshot in another format, once."""

from collections.abc import Iterator
from tempfile import TemporaryFile

from django.core.files import File
from django.db import transaction

from accounts.models import User
from accounts.refusal import Refusal
from annotation.formats.records import Record
from annotation.formats.writing.base import Source, Tally
from annotation.snapshots.models import Export, Snapshot, export_formats
from jobs.attempts import Attempt
from jobs.lifecycle import start_job, stop
from jobs.models import JobState, Queue


@transaction.atomic
def start_export(
    *, snapshot: Snapshot, format: str, by: User | None, in_foreground: bool = False
) -> Export:
    """Return the export, with a new job unless it is written or a worker has it in hand."""
    if format not in export_formats():
        raise Refusal(f"There is no format “{format}”.")
    Snapshot.objects.select_for_update(no_key=True).get(pk=snapshot.pk)
    export = snapshot.exports.filter(format=format).first()
    if export is None:
        export = Export(snapshot=snapshot, format=format)
    elif export.file or (export.job.is_active and not in_foreground):
        return export
    else:
        stop(export.job, JobState.CANCELLED)
    export.job = start_job(kind="export", queue=Queue.CPU, by=by, in_foreground=in_foreground)
    export.save()
    return export


def write_export(export: Export, attempt: Attempt) -> None:
    """Fill in the export's file and counts, for the caller to save."""
    snapshot, tally = export.snapshot, Tally()
    source = Source(
        records=_with_progress(snapshot, attempt),
        title=f"{snapshot.project.name}, snapshot {snapshot.pk}",
        sha256=snapshot.sha256,
        selection=snapshot.describe(),
        is_test_split=snapshot.selection.split == "test",
    )
    attempt.begin(f"Writing {export.format}")
    with TemporaryFile() as file:
        export_formats()[export.format].write(source, file, tally)
        export.file.save(f"snapshots/{snapshot.pk}/{export.filename}", File(file), save=False)
    export.row_count, export.left_out = tally.rows, tally.left_out


def _with_progress(snapshot: Snapshot, attempt: Attempt) -> Iterator[Record]:
    for done, record in enumerate(snapshot.records(), start=1):
        yield record
        attempt.report(done, snapshot.line_count)
