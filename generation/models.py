from dataclasses import fields

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from annotation.projects.models import Project
from annotation.questions.models import Chain, LabelledBy, Question
from generation.prompts import Example
from jobs.models import Job


class Prompt(models.Model):
    """One version of a project's prompt. An edit makes the next, so none ever changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="prompts")
    version = models.PositiveIntegerField()
    answer_kind = models.CharField(max_length=10, help_text="The project's, when it was written.")
    template = models.TextField()
    examples = models.JSONField(default=list, help_text="Each an Example, with `labelled_by`.")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="prompt_once")]

    def __str__(self) -> str:
        return f"Version {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("prompt_version", args=[self.project.slug, self.version])

    @property
    def worked_examples(self) -> list[Example]:
        names = [field.name for field in fields(Example)]
        return [Example(**{name: stored[name] for name in names}) for stored in self.examples]

    @property
    def model_written(self) -> list[Example]:
        pairs = zip(self.worked_examples, self.examples, strict=True)
        return [example for example, stored in pairs if stored["labelled_by"] == LabelledBy.MODEL]


class TrainedModel(models.Model):
    """A model that the project trained, on its list of usable models."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    name = models.CharField(max_length=100, unique=True)
    description = models.TextField()
    folder = models.TextField(help_text="What its keys in the storage begin with.")


class Generation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="generations")
    job = models.OneToOneField(Job, models.PROTECT, related_name="generation")
    model = models.TextField(help_text="A Hub name, a trained model's name or an absolute path.")
    # Null for a model that brings the template it was trained with.
    prompt = models.ForeignKey(Prompt, models.RESTRICT, null=True, related_name="generations")
    max_new_tokens = models.PositiveIntegerField(default=128)

    def __str__(self) -> str:
        return f"Generation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("generation", args=[self.project.slug, self.pk])


class Item(models.Model):
    """One question of a generation, and what came of it."""

    generation = models.ForeignKey(Generation, models.CASCADE, related_name="items")
    question = models.ForeignKey(Question, models.CASCADE, related_name="generation_items")
    chain = models.ForeignKey(Chain, models.SET_NULL, null=True, related_name="+")
    is_too_long = models.BooleanField(default=False, help_text="For the model, so it has no chain.")
    warnings = models.JSONField(default=list, help_text="What the model did not get to see.")
