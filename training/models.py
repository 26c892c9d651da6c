from typing import Any

from django.db import models
from django.urls import reverse

from annotation.formats.records import ChainRecord, Record
from annotation.projects.models import Project
from annotation.questions.models import Chain, Question
from annotation.snapshots.models import Snapshot
from generation.models import Prompt
from jobs.models import Job
from training.config import TrainingConfig
from training.evaluation.config import EvaluationConfig
from training.examples import Method

METHODS = {Method.MULTITASK.value: "Multitask", Method.REFINEMENT.value: "Iterative refinement"}
EVALUATED = [
    *("majority", "always_error", "few_shot", "multitask", "self_consistency"),
    *("weighted_self_consistency", "refinement"),
]
# The two answers in error detection.
FLAWED, CLEAN = "error", "no error"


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


class Evaluation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="evaluations")
    run = models.ForeignKey(Run, models.CASCADE, related_name="evaluations")
    job = models.OneToOneField(Job, models.PROTECT, related_name="evaluation")
    prompt = models.ForeignKey(Prompt, models.RESTRICT, related_name="+", help_text="`few_shot`'s.")
    settings = models.JSONField(help_text="Read it as `config`.")
    leaked_count = models.PositiveIntegerField(
        help_text="Test questions that it leaves out, since they repeat a training question."
    )
    report = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("evaluation", args=[self.project.slug, self.pk])

    @property
    def config(self) -> EvaluationConfig:
        return EvaluationConfig(**self.settings)

    @property
    def sections(self) -> list[tuple[str, list[tuple[str, Any]]]]:
        titles = {"answers": "Answers", "error_detection": "Error detection"}
        return [
            (title, _in_order(self.report[key]))
            for key, title in titles.items()
            if self.report.get(key)
        ]


class Trial(models.Model):
    """A test question to answer, or with a chain, an annotator's judgement to match."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="trials")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    chain = models.ForeignKey(Chain, models.CASCADE, null=True, related_name="+")
    expected = models.TextField()
    outputs = models.JSONField(default=dict, help_text="A `scoring.Output` for each method.")

    @property
    def outputs_in_order(self) -> list[tuple[str, Any]]:
        return _in_order(self.outputs)

    def as_record(self) -> Record:
        record = Record(question=self.question.text, choices=self.question.choices)
        if chain := self.chain:
            record.chain = ChainRecord(text=chain.text, answer=chain.answer, steps=chain.steps)
        return record


def _in_order(by_method: dict[str, Any]) -> list[tuple[str, Any]]:
    """PostgreSQL does not keep the order of an object's keys."""
    return [(method, by_method[method]) for method in EVALUATED if method in by_method]
