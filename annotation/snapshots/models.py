from collections.abc import Iterator

from django.db import models
from django.urls import reverse

from annotation.formats.records import Record
from annotation.projects.models import Project
from jobs.models import Job


class Snapshot(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    # Null where the snapshot was frozen as the first part of a run's job.
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="snapshot")
    file = models.FileField(blank=True, help_text="In the `chainmark` format; empty until frozen.")
    sha256 = models.CharField(max_length=64, blank=True)
    question_count = models.PositiveIntegerField(default=0)
    chain_count = models.PositiveIntegerField(default=0)
    annotation_count = models.PositiveIntegerField(default=0)
    frozen_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("snapshot", args=[self.project.slug, self.pk])

    def records(self) -> Iterator[Record]:
        with self.file.open("rb") as lines:
            yield from map(Record.model_validate_json, lines)
