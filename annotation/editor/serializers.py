"""All that an annotator learns of a chain. Nothing here may tell gold from the rest."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.api.serializers import Serializer, Shaped, Texts, Whole
from annotation.annotations.entering import Work
from annotation.annotations.models import State
from annotation.annotations.serializers import DisputeSerializer
from annotation.editor.drafts import current_work
from annotation.editor.models import Draft
from annotation.editor.submitting import is_at_odds_with_reference
from annotation.gold.serializers import OwnResultSerializer
from annotation.questions.serializers import BlindChainSerializer

UNSUBMITTED = "draft"


class ReferenceSerializer(Serializer):
    answer = serializers.CharField(source="reference")
    facts = Texts()


class DraftSerializer(Serializer):
    key = serializers.UUIDField()
    round = serializers.CharField(source="round.name")
    chain = BlindChainSerializer()
    work = serializers.SerializerMethodField(help_text="At first, the chain as its correction.")
    version = serializers.IntegerField()
    active_ms = serializers.IntegerField()
    state = serializers.SerializerMethodField()
    flags = Texts(source="known_flags", help_text="The checks that its last submit failed.")
    reference = serializers.SerializerMethodField(help_text="Null until a submit disagrees.")
    dispute = DisputeSerializer(source="annotation.dispute", allow_null=True)

    @extend_schema_field(Shaped(Work))
    def get_work(self, draft: Draft) -> dict[str, Any]:
        return current_work(draft).model_dump()

    @extend_schema_field(serializers.ChoiceField([UNSUBMITTED, *State.values]))
    def get_state(self, draft: Draft) -> str:
        return draft.annotation.state if draft.annotation else UNSUBMITTED

    @extend_schema_field(ReferenceSerializer(allow_null=True))
    def get_reference(self, draft: Draft) -> dict[str, Any] | None:
        return ReferenceSerializer(draft.chain.question).data if _is_revealed(draft) else None


def _is_revealed(draft: Draft) -> bool:
    if not (draft.annotation and draft.annotator.project.reveals_reference):
        return False
    return draft.saw_reference or is_at_odds_with_reference(draft)


class ClaimSerializer(Serializer):
    """It has a draft, a result, or reasons for having neither."""

    draft = DraftSerializer(allow_null=True)
    result = OwnResultSerializer(allow_null=True, help_text="Of a qualification that has ended.")
    reasons = Texts(default=list)
    unread_guidelines = serializers.IntegerField(
        allow_null=True, help_text="The version to read before you work on the draft."
    )


class SaveSerializer(Serializer):
    work = Shaped(Work)
    version = serializers.IntegerField(help_text="The draft's, when you last read it.")
    active_ms = Whole(default=0, help_text="Your time on this chain, in all.")


class SubmitSerializer(SaveSerializer):
    confirmed = Texts(default=list, help_text="The ids of the checks that you go past.")
