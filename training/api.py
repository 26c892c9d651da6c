from typing import Any

from django import forms
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.serializers import ModelSerializer, Serializer, Whole
from accounts.refusal import Refusal
from annotation.browse.api_filters import BY_JOB
from annotation.projects.api_access import ML, InProject, ProjectViewSet
from annotation.snapshots.models import Snapshot
from generation.api import MODEL_HELP
from generation.starting import DEFAULT_MODEL
from jobs.api import JobActions, JobSerializer
from training.archive import zipped
from training.config import TrainingConfig
from training.examples import Method
from training.forms import SettingsForm
from training.models import Run
from training.starting import DEFAULT_SEED, start_run


def fields_of(form: forms.Form, *, but: str) -> dict[str, Any]:
    """A form's numbers, with their bounds and defaults."""
    kinds: dict[type, Any] = {
        forms.IntegerField: serializers.IntegerField,
        forms.FloatField: serializers.FloatField,
    }
    fields: dict[str, Any] = form.fields
    return {
        name: kinds[type(field)](
            min_value=field.min_value,
            max_value=field.max_value,
            default=field.initial,
            allow_null=field.initial is None,
            help_text=field.help_text,
        )
        for name, field in fields.items()
        if name != but
    }


class SettingsSerializer(Serializer):
    def get_fields(self) -> dict[str, Any]:
        return fields_of(SettingsForm(), but="seed")


class RunSerializer(ModelSerializer[Run]):
    base_model = serializers.CharField(default=DEFAULT_MODEL, max_length=250, help_text=MODEL_HELP)
    snapshot = InProject(
        queryset=Snapshot.objects.all(),
        required=False,
        help_text="By default, a new one of everything that counts.",
    )
    settings = SettingsSerializer(default=dict)
    seed = Whole(default=DEFAULT_SEED)
    job = JobSerializer(read_only=True)
    losses = serializers.ListField(
        child=serializers.ListField(),
        read_only=True,
        help_text="Pairs of a step and the loss up to it.",
    )

    class Meta:
        model = Run
        read_only_fields = [
            *("base_revision", "hardware", "example_count", "truncated_count", "model_name")
        ]
        fields = [
            *("id", "method", "base_model", "snapshot", "settings", "seed", "job", "losses"),
            *read_only_fields,
        ]


class Runs(ListModelMixin, RetrieveModelMixin, JobActions, ProjectViewSet):
    """Fine-tunings."""

    readers = writers = ML
    queryset = Run.objects.select_related("job")
    serializer_class = RunSerializer
    filters = BY_JOB

    def create(self, request: Request, **_: Any) -> Response:
        """Start a job that fine-tunes a model on a snapshot."""
        given = self.read(RunSerializer)
        run = start_run(
            project=self.project,
            method=Method(given["method"]),
            model=given["base_model"],
            snapshot=given.get("snapshot"),
            config=TrainingConfig(**given["settings"]),
            seed=given["seed"],
            by=self.user,
        )
        return self.show(run, status=201)

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(["get"], detail=True)
    def download(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """The trained model, as a ZIP file."""
        run = self.get_object()
        if not run.folder:
            raise Refusal(f"{run} has made no model. Its job says how far that is.")
        headers = {"Content-Disposition": content_disposition_header(True, f"{run.model_name}.zip")}
        return StreamingHttpResponse(zipped(run.folder), "application/zip", headers=headers)
