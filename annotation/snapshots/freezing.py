"""Makes a snapshot: the selection becomes a stored, hashed file that later edits cannot reach."""

from hashlib import sha256
from tempfile import TemporaryFile

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from accounts.refusal import Refusal
from annotation.formats.writing.lines import json_line
from annotation.projects.models import Project
from annotation.snapshots.gathering import gather
from annotation.snapshots.models import Snapshot
from annotation.snapshots.selection import Selection
from jobs.attempts import Attempt
from jobs.lifecycle import start_job
from jobs.models import Queue


def start_snapshot(
    *, project: Project, selection: Selection, by: User | None, in_foreground: bool = False
) -> Snapshot:
    if not project.questions.exists():
        raise Refusal("This project has no questions yet. Import some first.")
    if selection != Selection() and not selection.count(project).questions:
        raise Refusal("Nothing in this project matches that selection.")
    with transaction.atomic():
        return project.snapshots.create(
            job=start_job(kind="snapshot", queue=Queue.CPU, by=by, in_foreground=in_foreground),
            criteria=selection.model_dump(exclude_defaults=True),
        )


def freeze(snapshot: Snapshot, attempt: Attempt) -> None:
    """Give a snapshot its file, hash and counts, unless it has them. The job goes on after."""
    unfrozen = Snapshot.objects.filter(pk=snapshot.pk, frozen_at=None)
    if unfrozen.exists():
        attempt.begin("Freezing the snapshot")
        frozen = _write(snapshot, attempt)
        attempt.check()
        unfrozen.update(**frozen, frozen_at=timezone.now())
    snapshot.refresh_from_db()


def _write(snapshot: Snapshot, attempt: Attempt) -> dict[str, object]:
    project, selection = snapshot.project, snapshot.selection
    expected = selection.count(project).questions
    digest = sha256()
    lines = questions = chains = annotations = 0
    previous = None
    with TemporaryFile() as file:
        for line in gather(project, selection):
            file.write(written := json_line(line))
            digest.update(written)
            lines += 1
            questions += (question := (line["question"], line["choices"])) != previous
            chains += line["chain"] is not None
            annotations += len(line["annotations"])
            previous = question
            attempt.report(questions, max(questions, expected))

        # Exporting an unchanged project again and again must not fill the disk.
        twin = project.snapshots.filter(sha256=digest.hexdigest()).first()
        name = f"snapshots/{snapshot.pk}/{snapshot.filename}"
        return {
            "file": twin.file.name if twin else default_storage.save(name, File(file)),
            "sha256": digest.hexdigest(),
            "line_count": lines,
            "question_count": questions,
            "chain_count": chains,
            "annotation_count": annotations,
        }
