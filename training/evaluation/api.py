from typing import Any

from rest_framework import serializers
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.serializers import ModelSerializer, Serializer, Whole
from annotation.browse.api_filters import BY_JOB, ById
from annotation.projects.api_access import ML, InProject, ProjectViewSet
from jobs.api import JobActions, JobSerializer
from training.api import fields_of
from training.evaluation.config import EvaluationConfig
from training.evaluation.forms import EvaluationForm
from training.evaluation.starting import start_evaluation
from training.models import Evaluation, Run


class EvaluationSettingsSerializer(Serializer):
    def get_fields(self) -> dict[str, Any]:
        return fields_of(EvaluationForm(), but="limit")


class EvaluationSerializer(ModelSerializer[Evaluation]):
    run = InProject(queryset=Run.objects.all())
    settings = EvaluationSettingsSerializer(default=dict)
    limit = Whole(min_value=1, write_only=True, required=False)
    job = JobSerializer(read_only=True)
    report = serializers.DictField(
        read_only=True, help_text="`answers` and `error_detection`, once its job is done."
    )

    class Meta:
        model = Evaluation
        read_only_fields = ["leaked_count"]
        fields = ["id", "run", "settings", "limit", "job", "leaked_count", "report"]


class Evaluations(ListModelMixin, RetrieveModelMixin, JobActions, ProjectViewSet):
    """Measurements of a run on the test split."""

    readers = writers = ML
    queryset = Evaluation.objects.select_related("job")
    serializer_class = EvaluationSerializer
    filters = BY_JOB | {"run": ById("run")}

    def create(self, request: Request, **_: Any) -> Response:
        """Start a job that runs every method that the run supports, and the baselines."""
        given = self.read(EvaluationSerializer)
        config = EvaluationConfig(**given.pop("settings"))
        return self.show(start_evaluation(config=config, by=self.user, **given), status=201)
