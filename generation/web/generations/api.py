from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.pagination import PAGING
from accounts.api.serializers import (
    BoundedIntegerField,
    ModelSerializer,
    Serializer,
    StringListField,
    refuse_unknown,
)
from annotation.models.projects import STAFF
from annotation.web.filters import JobFilterSet
from annotation.web.viewsets import ProjectViewSet
from generation.config import DEFAULT_MODEL, GenerationConfig
from generation.models import Generation
from generation.registry.catalogue import usable_models
from generation.services.generations import (
    failures_of,
    outcome_of,
    retry_failures,
    start_generation,
)
from generation.web.config_forms import api_fields
from jobs.api import JobActions, JobSerializer

MODEL_HELP = "A name on the Hugging Face Hub, or the `model_name` of one of the project's runs."


class GenerationSettingsSerializer(Serializer):
    def get_fields(self) -> dict[str, Any]:
        return api_fields(GenerationConfig)


class GenerationSerializer(ModelSerializer[Generation]):
    model = serializers.CharField(
        default=DEFAULT_MODEL, max_length=250, help_text=f"{MODEL_HELP} Or `server:NAME`."
    )
    settings = GenerationSettingsSerializer(default=dict)
    is_preview = serializers.BooleanField(
        default=False, help_text="Three questions, and no chain is stored."
    )
    limit = BoundedIntegerField(
        min_value=1, required=False, write_only=True, help_text="The maximum number of questions."
    )
    job = JobSerializer(read_only=True)

    class Meta:
        model = Generation
        fields = ["id", "model", "settings", "limit", "is_preview", "job"]


class OutcomeSerializer(Serializer):
    chains = serializers.IntegerField()
    with_reference = serializers.IntegerField()
    right = serializers.IntegerField()
    accuracy = serializers.FloatField(
        allow_null=True, help_text="Out of the chains whose question has a reference."
    )
    cut_off = serializers.IntegerField(help_text="Chains that ran into the token limit.")
    looping = serializers.IntegerField(help_text="Chains that repeat themselves.")
    duplicates = serializers.IntegerField(help_text="Dropped, and in no other count.")
    unparsed = serializers.IntegerField(help_text="Chains without an answer or steps.")
    too_long = serializers.IntegerField(help_text="Questions too long for the model.")
    failed = serializers.IntegerField(help_text="Questions with a refusal or an empty reply.")
    warned = serializers.IntegerField(help_text="Questions that the model saw only in part.")


class PreviewedChainSerializer(Serializer):
    question = serializers.IntegerField(source="question_id")
    chain = serializers.DictField(
        source="preview",
        allow_null=True,
        help_text="Its `prompt`, `settings`, `text`, `answer`, `steps`, `thinking_steps` and "
        "`is_cut_off`. Null if the model gave no chain.",
    )
    failure = serializers.CharField(help_text="Why the model gave no chain, if it gave none.")
    warnings = StringListField()


class FailedQuestionSerializer(Serializer):
    question = serializers.IntegerField(source="question_id")
    reason = serializers.CharField(source="failure")


class UsableModelSerializer(Serializer):
    name = serializers.CharField()
    description = serializers.CharField()


class GenerationViewSet(ListModelMixin, RetrieveModelMixin, JobActions, ProjectViewSet):
    """Generations: jobs in which a model writes chains."""

    readers = writers = STAFF
    queryset = Generation.objects.select_related("job")
    serializer_class = GenerationSerializer
    filterset_class = JobFilterSet
    querying = {"list", "failures"}

    def create(self, request: Request, **_: Any) -> Response:
        """Start a job that writes a chain for each question that has none made in this way."""
        given = self.read(GenerationSerializer)
        config = GenerationConfig(**given.pop("settings"))
        started = start_generation(project=self.project, config=config, by=self.user, **given)
        return self.show(started, status=201)

    @extend_schema(responses=UsableModelSerializer(many=True), filters=False)
    @action(["get"], detail=False, pagination_class=None)
    def models(self, request: Request, **_: Any) -> Response:
        """The project's trained models, newest first, the site's servers, and some from the Hub."""
        return Response(UsableModelSerializer(usable_models(self.project), many=True).data)

    @action(["get"], detail=True, serializer_class=OutcomeSerializer)
    def outcome(self, request: Request, **_: Any) -> Response:
        """A generation's results so far."""
        return self.show(outcome_of(self.get_object()))

    @extend_schema(responses=PreviewedChainSerializer(many=True), filters=False)
    @action(["get"], detail=True, pagination_class=None)
    def preview(self, request: Request, **_: Any) -> Response:
        """What a preview wrote. For any other generation, list the chains."""
        items = self.get_object().items.filter(generation__is_preview=True, is_done=True)
        return Response(PreviewedChainSerializer(items.order_by("pk"), many=True).data)

    @extend_schema(responses=FailedQuestionSerializer(many=True), filters=False)
    @action(["get"], detail=True)
    def failures(self, request: Request, **_: Any) -> Response:
        """The questions for which the model gave no chain, each with the reason."""
        refuse_unknown(request.query_params, PAGING)
        page = self.paginate_queryset(failures_of(self.get_object()))
        return self.get_paginated_response(FailedQuestionSerializer(page, many=True).data)

    @extend_schema(request=None, responses={201: GenerationSerializer})
    @action(["post"], detail=True, url_path="failures/retry")
    def retry_failures(self, request: Request, **_: Any) -> Response:
        """Start a generation that asks again where this one got a refusal or an empty reply."""
        return self.show(retry_failures(self.get_object(), by=self.user), status=201)
