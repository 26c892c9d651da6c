from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.serializers import ModelSerializer, Serializer, UsernameField
from annotation.models.projects import STAFF
from annotation.models.webhooks import Delivery, EventType, Webhook
from annotation.services.webhooks import writes
from annotation.web.viewsets import ProjectViewSet
from annotation.web.webhooks.filters import DeliveryFilterSet


class WebhookSerializer(ModelSerializer[Webhook]):
    events = serializers.ListField(
        child=serializers.ChoiceField(EventType.choices),
        allow_empty=False,
        required=False,
        help_text="By default, all of them.",
    )
    owner = UsernameField()

    class Meta:
        model = Webhook
        fields = ["id", "url", "events", "is_on", "why_off", "owner", "created_at", "delivered_at"]
        read_only_fields = ["why_off", "created_at", "delivered_at"]


class NewWebhookSerializer(WebhookSerializer):
    class Meta:
        model = Webhook
        fields = ["url", "events"]


class WebhookWithSecretSerializer(WebhookSerializer):
    secret = serializers.CharField(
        source="new_secret",
        read_only=True,
        allow_null=True,
        help_text="Null unless this request made it. It cannot be shown again.",
    )

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class DeliverySerializer(ModelSerializer[Delivery]):
    payload = serializers.JSONField(read_only=True, help_text="The body that is posted.")

    class Meta:
        model = Delivery
        fields = read_only_fields = [
            *("id", "webhook", "message_id", "event", "payload", "state", "created_at", "due_at"),
            *("attempts", "attempted_at", "status", "failure"),
        ]


class SentAgainSerializer(Serializer):
    count = serializers.IntegerField()


class WebhookViewSet(ListModelMixin, RetrieveModelMixin, ProjectViewSet):
    """The project's webhooks. Leads see them all, and ML staff their own."""

    readers = writers = STAFF
    queryset = Webhook.objects.all()
    serializer_class = WebhookSerializer

    def get_queryset(self) -> QuerySet[Webhook]:
        return writes.webhooks_for(self.project, self.user, self.roles)

    @extend_schema(request=NewWebhookSerializer, responses={201: WebhookWithSecretSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Add a webhook. Only this reply holds its secret."""
        webhook = writes.add_webhook(self.project, by=self.user, **self.read(NewWebhookSerializer))
        return self._with_secret(webhook, webhook.secret, status=201)

    @extend_schema(responses=WebhookWithSecretSerializer)
    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change a webhook. Whoever turns it on or changes its URL becomes its owner."""
        webhook = self.get_object()
        given = self.read(WebhookSerializer, partial=True)
        return self._with_secret(webhook, writes.change_webhook(webhook, by=self.user, **given))

    def destroy(self, request: Request, **_: Any) -> Response:
        """Delete a webhook and its log."""
        writes.delete_webhook(self.get_object(), by=self.user)
        return Response(status=204)

    @extend_schema(request=None, responses=WebhookWithSecretSerializer)
    @action(["post"], detail=True)
    def secret(self, request: Request, **_: Any) -> Response:
        """Replace its secret."""
        writes.renew_secret(webhook := self.get_object(), by=self.user)
        return self._with_secret(webhook, webhook.secret)

    @extend_schema(request=None, responses={201: DeliverySerializer})
    @action(["post"], detail=True)
    def test(self, request: Request, **_: Any) -> Response:
        """Have a worker send a test event. Read its delivery again for the outcome."""
        return self.show(writes.send_test(self.get_object()), DeliverySerializer, status=201)

    @extend_schema(request=None, responses=SentAgainSerializer)
    @action(["post"], detail=True, url_path="send-failed-again")
    def send_failed_again(self, request: Request, **_: Any) -> Response:
        """Send again each of its deliveries that has failed."""
        failed = Delivery.objects.visible_to(self.roles).filter(state=Delivery.State.FAILED)
        count = writes.send_again(self.get_object(), failed)
        return self.show({"count": count}, SentAgainSerializer)

    def _with_secret(self, webhook: Webhook, secret: str | None, status: int = 200) -> Response:
        vars(webhook)["new_secret"] = secret
        return self.show(webhook, WebhookWithSecretSerializer, status=status)


class DeliveryViewSet(ListModelMixin, RetrieveModelMixin, ProjectViewSet):
    """The log of the webhooks that you can see."""

    readers = writers = STAFF
    queryset = Delivery.objects.all()
    serializer_class = DeliverySerializer
    filterset_class = DeliveryFilterSet

    def get_queryset(self) -> QuerySet[Delivery]:
        webhooks = writes.webhooks_for(self.project, self.user, self.roles)
        return Delivery.objects.visible_to(self.roles).filter(webhook__in=webhooks)

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="send-again")
    def send_again(self, request: Request, **_: Any) -> Response:
        """Send it again, with the same `webhook-id`."""
        delivery = self.get_object()
        writes.send_again(delivery.webhook, Delivery.objects.filter(pk=delivery.pk))
        return self.show(self.get_object())
