from collections.abc import Iterator

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse
from django.utils.module_loading import import_string

from annotation.formats.records import Record
from annotation.formats.writing.base import Format
from annotation.projects.models import Project
from annotation.snapshots.selection import Counts, Selection
from jobs.models import Job


def export_formats() -> dict[str, Format]:
    """The formats other than `chainmark`, which a snapshot's own file is in."""
    return {name: import_string(path) for name, path in settings.EXPORT_FORMATS.items()}


class Snapshot(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    # Null where the snapshot was frozen as the first part of a run's job.
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="snapshot")
    criteria = models.JSONField(default=dict, help_text="Read it as `selection`.")
    file = models.FileField(blank=True, help_text="In the `chainmark` format; empty until frozen.")
    sha256 = models.CharField(max_length=64, blank=True)
    line_count = models.PositiveIntegerField(default=0)
    question_count = models.PositiveIntegerField(default=0)
    chain_count = models.PositiveIntegerField(default=0)
    annotation_count = models.PositiveIntegerField(default=0)
    frozen_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("snapshot", args=[self.project.slug, self.pk])

    @property
    def selection(self) -> Selection:
        return Selection.model_validate(self.criteria)

    @property
    def counts(self) -> Counts:
        return Counts(self.question_count, self.chain_count, self.annotation_count)

    @property
    def filename(self) -> str:
        return f"{self.project.slug}-{self.pk}.jsonl"

    def describe(self) -> str:
        return self.selection.describe(self.project)

    def records(self) -> Iterator[Record]:
        # Opened afresh, so that two readings do not share a position.
        with default_storage.open(self.file.name) as lines:
            yield from map(Record.model_validate_json, lines)


class Export(models.Model):
    """A snapshot in one format. It is kept, so that it has the same bytes after any upgrade."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="exports")
    format = models.CharField(max_length=40, help_text="A key of settings.EXPORT_FORMATS.")
    job = models.OneToOneField(Job, models.PROTECT, related_name="export")
    file = models.FileField(blank=True, help_text="Empty until it is written.")
    row_count = models.PositiveIntegerField(default=0)
    left_out = models.JSONField(default=list, help_text="Sentences that count what it lacks.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["snapshot", "format"], name="export_once")]

    def get_absolute_url(self) -> str:
        return reverse("export", args=[self.snapshot.project.slug, self.snapshot_id, self.format])

    @property
    def filename(self) -> str:
        suffix = export_formats()[self.format].suffix
        return f"{self.snapshot.project.slug}-{self.snapshot_id}-{self.format}{suffix}"
