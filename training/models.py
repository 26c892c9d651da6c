from django.db import models
from django.urls import reverse

from annotation.projects.models import Project
from annotation.snapshots.models import Snapshot
from jobs.models import Job
from training.config import TrainingConfig
from training.examples import Method

METHODS = {Method.MULTITASK.value: "Multitask", Method.REFINEMENT.value: "Iterative refinement"}


class Run(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.PROTECT, related_name="run")
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT, related_name="runs")
    method = models.CharField(max_length=20, choices=METHODS)
    base_model = models.TextField()
    settings = models.JSONField(help_text="Read it as `config`.")
    seed = models.PositiveIntegerField()

    # Known once the job is under way.
    base_revision = models.CharField(max_length=64, blank=True, help_text="Its commit on the Hub.")
    hardware = models.CharField(max_length=40, blank=True)
    example_count = models.PositiveIntegerField(default=0)
    truncated_count = models.PositiveIntegerField(default=0)
    losses = models.JSONField(default=list, help_text="Pairs of a step and the loss up to it.")

    # Known once it is done.
    model_name = models.CharField(max_length=100, blank=True)
    folder = models.TextField(blank=True, help_text="What the result's keys begin with.")

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.project.slug, self.pk])

    @property
    def config(self) -> TrainingConfig:
        return TrainingConfig(**self.settings)

    @property
    def first_loss(self) -> float | None:
        return self.losses[0][1] if self.losses else None

    @property
    def last_loss(self) -> float | None:
        return self.losses[-1][1] if self.losses else None

    @property
    def writes_chains(self) -> bool:
        """A refinement model only corrects a chain that it is given."""
        return self.method == Method.MULTITASK
