from rest_framework import serializers

from accounts.api.serializers import ModelSerializer, Serializer
from annotation.models.crowd import Crowd, Status
from annotation.services.crowd.writes import SETTINGS
from annotation.services.rounds.quota import places_left

_RETURN_URL = Crowd._meta.get_field("return_url")


class CrowdSerializer(ModelSerializer[Crowd]):
    link = serializers.CharField(read_only=True, help_text="To paste into the platform.")
    places_left = serializers.SerializerMethodField()
    # Declared, or the schema would call it a URI, which its braces keep it from being.
    return_url = serializers.CharField(
        required=False, allow_blank=True, help_text=_RETURN_URL.help_text
    )

    class Meta:
        model = Crowd
        fields = ["round", "link", "places_left", "is_open", *SETTINGS]
        read_only_fields = ["round"]
        extra_kwargs = {name: {"required": False} for name in SETTINGS}

    def get_places_left(self, crowd: Crowd) -> int:
        return places_left(crowd)

    def validate_return_url(self, url: str) -> str:
        _RETURN_URL.run_validators(url)
        return url


class CrowdWorkerSerializer(Serializer):
    id = serializers.IntegerField()
    platform_id = serializers.CharField(help_text="Empty once they are anonymised.")
    name = serializers.CharField(help_text="Their name on pages and in exports.")
    annotator = serializers.IntegerField()
    status = serializers.ChoiceField(Status.choices)
    code = serializers.CharField(help_text="The one that they have earned, or empty.")
    chains = serializers.IntegerField(help_text="Submitted in the round, gold items included.")
    quota = serializers.IntegerField(help_text="The chains that they were hired for.")
    skipped = serializers.IntegerField()
    active_seconds = serializers.IntegerField(help_text="At work on the round's chains.")
    median_seconds = serializers.IntegerField(allow_null=True, help_text="For one chain.")
    elapsed_seconds = serializers.IntegerField(help_text="From `started_at` to `seen_at`.")
    qualification_right = serializers.IntegerField(allow_null=True)
    qualification_asked = serializers.IntegerField(allow_null=True)
    gold_right = serializers.IntegerField()
    gold_asked = serializers.IntegerField(help_text="Skipped gold items included.")
    flagged = serializers.IntegerField()
    reviewed = serializers.IntegerField()
    accepted = serializers.IntegerField(help_text="Never corrected or rejected.")
    rejected = serializers.IntegerField()
    started_at = serializers.DateTimeField()
    seen_at = serializers.DateTimeField(help_text="When they ended, or were last seen at work.")


class ResumeLinkSerializer(Serializer):
    link = serializers.CharField(source="url", help_text="It works once, for 3 days.")
