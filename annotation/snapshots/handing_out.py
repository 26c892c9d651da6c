from django.db.models.fields.files import FieldFile

from accounts.models import User
from accounts.refusal import Refusal
from annotation.log.recording import Kind, record
from annotation.snapshots.models import Export, Snapshot


def hand_out(stored: Snapshot | Export, *, by: User | None) -> FieldFile:
    """Open its file for someone to take away, and log that they have."""
    if not stored.file:
        raise Refusal("This file has not been written. Its job says how far that is.")
    snapshot = stored if isinstance(stored, Snapshot) else stored.snapshot
    file: FieldFile = stored.file.open("rb")
    text = f"Exported {stored.filename}, of {snapshot.counts}"
    record(snapshot.project, Kind.EXPORT, text, by=by)
    return file
