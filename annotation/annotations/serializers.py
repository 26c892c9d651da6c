from collections.abc import Iterable

from rest_framework import serializers

from accounts.api.serializers import ModelSerializer, Serializer, Shaped, Texts, Username
from annotation.annotations.content import Content
from annotation.annotations.models import Annotation, Dispute, Revision
from annotation.questions.serializers import BlindChainSerializer


def load_latest(annotations: Iterable[Annotation | None]) -> None:
    """Give these their `latest` revisions in one query."""
    waiting = [annotation for annotation in annotations if annotation]
    latest = Revision.objects.filter(annotation__in=waiting, is_latest=True).defer("search_text")
    by_annotation = {revision.annotation_id: revision for revision in latest}
    for annotation in waiting:
        annotation.latest = by_annotation[annotation.pk]
        annotation.latest.annotation = annotation


class DisputeSerializer(ModelSerializer[Dispute]):
    class Meta:
        model = Dispute
        fields = ["reason", "created_at", "settled_at"]
        read_only_fields = ["created_at", "settled_at"]


class AnnotationSerializer(ModelSerializer[Annotation]):
    revision = serializers.IntegerField(source="latest.number", help_text="The latest.")
    content = Shaped(Content, source="latest.content")
    flags = Texts()
    dispute = DisputeSerializer(allow_null=True)

    class Meta:
        model = Annotation
        fields = read_only_fields = [
            *("id", "chain", "annotator", "round", "purpose", "state", "is_final", "labelled_by"),
            *("revision", "content", "flags", "disagrees", "dispute", "created_at"),
        ]


class RevisionSerializer(ModelSerializer[Revision]):
    author = Username()
    content = Shaped(Content)
    flags = Texts()

    class Meta:
        model = Revision
        fields = read_only_fields = [
            *("number", "author", "content", "flags", "saw_reference", "active_ms", "created_at")
        ]


class ShownWorkSerializer(Serializer):
    """An annotation as an annotator may see it: without ids, flags or its author."""

    chain = BlindChainSerializer(source="annotation.chain")
    content = Shaped(Content)
    labelled_by = serializers.CharField(source="annotation.labelled_by")
