from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.serializers import ModelSerializer, Serializer, Texts, Username, Whole
from annotation.annotations.models import Annotation
from annotation.projects.access import STAFF
from annotation.projects.api_access import InProject, ProjectViewSet
from generation.corrections import add_correction
from generation.models import Prompt
from generation.prompt_forms import LONGEST_TEXT, ExampleForm, as_initial
from generation.prompt_versions import current_prompt, revise_prompt
from generation.prompts import MOST_EXAMPLES, WorkedExample


class WorkedExampleSerializer(Serializer):
    question = serializers.CharField()
    choices = Texts(default=list)
    steps = Texts()
    answer = serializers.CharField()
    labelled_by = serializers.CharField(required=False, help_text="Ignored in a request.")

    def validate(self, given: dict[str, Any]) -> WorkedExample:
        """By the page's form."""
        form = ExampleForm(as_initial(given), kind=self.context["view"].project.kind)
        if given["choices"] and "choices" not in form.fields:
            raise serializers.ValidationError({"choices": "This project's questions have none."})
        if not form.is_valid():
            raise serializers.ValidationError({key: [*each] for key, each in form.errors.items()})
        return form.example


class PromptSerializer(ModelSerializer[Prompt]):
    template = serializers.CharField(
        max_length=LONGEST_TEXT, help_text="With `{question}`, and `{examples}` if there are any."
    )
    examples = serializers.ListField(child=WorkedExampleSerializer(), max_length=MOST_EXAMPLES)
    based_on = Whole(write_only=True, help_text="The version that you edited.")
    created_by = Username()

    class Meta:
        model = Prompt
        fields = ["version", "template", "examples", "based_on", "created_by", "created_at"]
        read_only_fields = ["version", "created_at"]


class FromCorrectionSerializer(Serializer):
    annotation = InProject(queryset=Annotation.objects.all())
    based_on = Whole(help_text="The version that you add it to.")


class Prompts(ListModelMixin, RetrieveModelMixin, ProjectViewSet):
    """The versions of the prompt. Generation uses the last."""

    readers = writers = STAFF
    queryset = Prompt.objects.select_related("created_by")
    serializer_class = PromptSerializer
    lookup_field = "version"

    def get_queryset(self) -> QuerySet[Prompt]:
        # The default is stored when it is first asked for.
        current_prompt(self.project)
        return super().get_queryset()

    def create(self, request: Request, **_: Any) -> Response:
        """Store the next version, unless it would say the same."""
        given = self.read(PromptSerializer)
        return self.show(revise_prompt(project=self.project, by=self.user, **given), status=201)

    @extend_schema(request=FromCorrectionSerializer, responses={201: PromptSerializer})
    @action(["post"], detail=False, url_path="from-correction")
    def from_correction(self, request: Request, **_: Any) -> Response:
        """Store the next version, with an accepted correction as a further worked example."""
        given = self.read(FromCorrectionSerializer)
        return self.show(add_correction(by=self.user, **given), status=201)
