"""Gold items, and the results of qualifications."""

from typing import Any

from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.serializers import ModelSerializer, Texts, Whole
from annotation.annotations.models import Annotation
from annotation.browse.api_filters import ById
from annotation.gold.models import GoldItem, Result
from annotation.gold.qualifying import set_admitted
from annotation.gold.vouching import make_gold, retire_gold
from annotation.projects.api_access import LEADS, InProject, ProjectViewSet


class GoldItemSerializer(ModelSerializer[GoldItem]):
    annotation = InProject(queryset=Annotation.objects.all(), source="revision.annotation")
    acceptable_types = Texts(default=list, help_text="Keys, or `none`. Its own are always added.")
    acceptable_steps = serializers.ListField(
        child=Whole(), default=list, help_text="As the first wrong step. Empty where any will do."
    )

    class Meta:
        model = GoldItem
        fields = ["id", "annotation", "chain", "acceptable_types", "acceptable_steps", "is_retired"]
        read_only_fields = ["chain", "is_retired"]


class GoldItems(ListModelMixin, ProjectViewSet):
    """The chains that are served unmarked, to measure annotators."""

    readers = writers = LEADS
    queryset = GoldItem.objects.select_related("revision")
    serializer_class = GoldItemSerializer

    def create(self, request: Request, **_: Any) -> Response:
        """Vouch for an accepted annotation. It replaces any other item of its chain."""
        given = self.read(GoldItemSerializer)
        types, steps = given["acceptable_types"], given["acceptable_steps"]
        item = make_gold(given["revision"]["annotation"], types=types, steps=steps)
        item.refresh_from_db()
        return self.show(item, status=201)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Retire it. It is no longer served or scored."""
        retire_gold(self.get_object().revision.annotation)
        return Response(status=204)


class ResultSerializer(ModelSerializer[Result]):
    class Meta:
        model = Result
        fields = ["id", "round", "annotator", "right", "asked", "is_admitted", "created_at"]
        read_only_fields = [field for field in fields if field != "is_admitted"]


class Results(ListModelMixin, ProjectViewSet):
    """How each annotator did in each qualification."""

    readers = writers = LEADS
    queryset = Result.objects.all()
    project_path = "round__project"
    serializer_class = ResultSerializer
    filters = {relation: ById(relation) for relation in ("round", "annotator")}

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Overrule the score."""
        result = self.edit(self.get_object())
        set_admitted(result, is_admitted=result.is_admitted)
        return self.show(result)
