import json
from collections.abc import Collection
from secrets import token_hex
from typing import Any
from urllib.parse import urlsplit

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from accounts.encryption import decrypt
from accounts.models import User
from annotation.models.fields import KeysField
from annotation.models.projects import Project, Role
from annotation.models.rounds import Round

TEST_EVENT = "webhook.test"


class EventType(models.TextChoices):
    SUBMITTED = "annotation.submitted", "An annotation is submitted"
    REVIEWED = "annotation.reviewed", "An annotation is reviewed"
    ROUND_FINISHED = "round.finished", "A round is finished"
    JOB_ENDED = "job.ended", "A job has ended"


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField("URL", max_length=2000, help_text="Where the events are posted.")
    events = KeysField()
    # It is told only what its owner may see. Null if a command made it.
    owner = models.ForeignKey(User, models.CASCADE, null=True, related_name="webhooks")
    encrypted_secret = models.TextField(blank=True)
    is_on = models.BooleanField(default=True)
    why_off = models.TextField(blank=True, help_text="Empty unless Chainmark turned it off.")
    created_at = models.DateTimeField(default=timezone.now)
    delivered_at = models.DateTimeField(null=True, help_text="When it last accepted a delivery.")
    busy_until = models.DateTimeField(
        default=timezone.now, help_text="A worker holds it, or its receiver is left to recover."
    )

    def __str__(self) -> str:
        """Without the path and the query, which may hold a token."""
        return urlsplit(self.url).netloc

    def get_absolute_url(self) -> str:
        return reverse("webhook", args=[self.project.slug, self.pk])

    @property
    def secret(self) -> str | None:
        """None if the site's secret key has changed since it was stored."""
        return decrypt(self.encrypted_secret)


def new_message_id() -> str:
    return f"msg_{token_hex(16)}"


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def visible_to(self, roles: Collection[Role]) -> "DeliveryQuerySet":
        return self.filter(role__in=["", *roles])

    def due(self) -> "DeliveryQuerySet":
        return self.filter(state=Delivery.State.WAITING, due_at__lte=timezone.now())


class Delivery(models.Model):
    """One event for one webhook, with the outcome of the latest attempt to send it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    # Unchecked, or deleting a webhook would fail a submit that had just recorded an event for it.
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, related_name="deliveries", db_constraint=False
    )
    message_id = models.CharField(
        max_length=36, default=new_message_id, help_text="The header `webhook-id`."
    )
    event = models.CharField(max_length=40)
    body = models.TextField(help_text="Kept as text, since these are the bytes that are signed.")
    role = models.CharField(
        max_length=10, choices=Role, blank=True, help_text="Who may see it, if not all staff."
    )
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, help_text="While waiting: when it is sent.")
    attempts = models.PositiveSmallIntegerField(default=0)
    attempted_at = models.DateTimeField(null=True)
    status = models.PositiveSmallIntegerField(null=True, help_text="Null if there was no reply.")
    failure = models.TextField(blank=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["webhook", "state", "id", "due_at"],
                condition=Q(state="waiting"),
                name="waiting_deliveries",
            )
        ]

    @property
    def payload(self) -> Any:
        return json.loads(self.body)


class FinishedRound(models.Model):
    """A round whose end is no longer news.

    Not a column of the round: closing locks a round and then its assignments, so a submit, which
    holds an assignment, must not wait for the round's row.
    """

    round = models.OneToOneField(Round, models.CASCADE, related_name="finish")
