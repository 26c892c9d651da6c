"""Setting a webhook up, testing it, and sending its deliveries again."""

from base64 import b64encode
from collections.abc import Collection
from datetime import timedelta
from secrets import token_bytes

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.encryption import encrypt
from accounts.models import User
from annotation.models.projects import Project, Role
from annotation.models.webhooks import TEST_EVENT, Delivery, EventType, FinishedRound, Webhook
from annotation.services.assignments import BATCH_SIZE
from annotation.services.log import Kind, record
from annotation.services.webhooks.events import body_of, filled_rounds
from annotation.services.webhooks.transport import check_url
from refusals import Refusal
from refusals.forms import refusing_invalid

MAX_WEBHOOKS = 10
LOG_KEPT = timedelta(days=30)


def webhooks_for(project: Project, user: User, roles: Collection[Role]) -> QuerySet[Webhook]:
    """A lead sees all that leaves the project. A URL may hold a token, so others see their own."""
    webhooks = project.webhooks.select_related("owner").order_by("pk")
    return webhooks if Role.LEAD in roles else webhooks.filter(owner=user)


@transaction.atomic
def add_webhook(
    project: Project, *, url: str, events: Collection[str] = EventType.values, by: User | None
) -> Webhook:
    _lock(project)
    if project.webhooks.count() >= MAX_WEBHOOKS:
        raise Refusal(f"A project can have {MAX_WEBHOOKS} webhooks. Delete one first.")
    webhook = Webhook(project=project, url=url, events=events, owner=by)
    webhook.encrypted_secret = _new_secret()
    _check_url(webhook)
    _store(webhook)
    record(project, Kind.CHANGE, f"Added a webhook to {webhook}", by=by)
    return webhook


@transaction.atomic
def change_webhook(
    webhook: Webhook,
    *,
    url: str | None = None,
    events: Collection[str] | None = None,
    is_on: bool | None = None,
    by: User | None,
) -> str | None:
    """Change what is given, and return the new secret if turning it on needed one.

    Whoever turns it on or points it elsewhere becomes its owner, so nobody borrows another's role.
    """
    _lock_webhook(webhook)
    changes, secret = [], None
    if url is not None and url != webhook.url:
        changes.append(f"changed its URL, which was at {webhook}")
        webhook.url, webhook.owner = url, by
        _check_url(webhook)
    if events is not None and set(events) != set(webhook.events):
        changes.append("changed its events")
        webhook.events = events
    if is_on is not None and is_on != webhook.is_on:
        changes.append("turned it on" if is_on else "turned it off")
        webhook.is_on, webhook.why_off = is_on, ""
        if is_on:
            webhook.owner = by
        if is_on and not webhook.secret:
            webhook.encrypted_secret = _new_secret()
            secret = webhook.secret
    if changes:
        _store(webhook)
        record(webhook.project, Kind.CHANGE, f"Webhook to {webhook}: {'; '.join(changes)}", by=by)
    return secret


@transaction.atomic
def renew_secret(webhook: Webhook, *, by: User) -> None:
    _lock_webhook(webhook)
    webhook.encrypted_secret = _new_secret()
    webhook.save(update_fields=["encrypted_secret"])
    record(webhook.project, Kind.CHANGE, f"Webhook to {webhook}: made a new secret", by=by)


@transaction.atomic
def delete_webhook(webhook: Webhook, *, by: User) -> None:
    _lock(webhook.project)
    webhook.delete()
    _note_events(webhook.project)
    record(webhook.project, Kind.DELETION, f"Deleted the webhook to {webhook}", by=by)


def send_test(webhook: Webhook) -> Delivery:
    _check_is_on(webhook)
    body = body_of(webhook.project, TEST_EVENT, (f"webhooks/{webhook.pk}", {"id": webhook.pk}))
    return webhook.deliveries.create(event=TEST_EVENT, body=body)


def send_again(webhook: Webhook, deliveries: QuerySet[Delivery]) -> int:
    """Start these afresh. Each keeps its id, by which a receiver knows what it has had before."""
    _check_is_on(webhook)
    own = deliveries.filter(webhook=webhook)
    return own.update(state=Delivery.State.WAITING, attempts=0, due_at=timezone.now())


def delete_old_deliveries() -> int:
    """In batches, so that on SQLite no annotator waits for it."""
    old = Delivery.objects.filter(due_at__lt=timezone.now() - LOG_KEPT)
    count = 0
    while batch := list(old.order_by("pk").values_list("pk", flat=True)[:BATCH_SIZE]):
        count += old.filter(pk__in=batch).delete()[0]
    return count


def _new_secret() -> str:
    return encrypt(f"whsec_{b64encode(token_bytes(32)).decode()}")


def _lock(project: Project) -> None:
    """Also pass over rounds that were filled while nobody listened, which are no longer news."""
    project.lock()
    if not project.webhooks.filter(is_on=True, events__has=EventType.ROUND_FINISHED).exists():
        finished = [FinishedRound(round=round) for round in filled_rounds(project)]
        FinishedRound.objects.bulk_create(finished, ignore_conflicts=True)


def _lock_webhook(webhook: Webhook) -> None:
    _lock(project := webhook.project)
    try:
        webhook.refresh_from_db(from_queryset=Webhook.objects.select_for_update(no_key=True))
    except Webhook.DoesNotExist:
        raise Refusal("This webhook has been deleted.") from None
    webhook.project = project


def _check_url(webhook: Webhook) -> None:
    check_url(webhook.url)
    with refusing_invalid():
        webhook.clean_fields(exclude=["project", "events", "owner", "delivered_at"])


def _check_is_on(webhook: Webhook) -> None:
    if not webhook.is_on:
        raise Refusal("This webhook is off. Turn it on first.")


def _store(webhook: Webhook) -> None:
    if not webhook.events or not set(webhook.events) <= set(EventType.values):
        raise Refusal(f"Choose one or more of the events {', '.join(EventType.values)}.")
    webhook.events = sorted(set(webhook.events))
    webhook.save()
    _note_events(webhook.project)


def _note_events(project: Project) -> None:
    wanted = project.webhooks.filter(is_on=True).values_list("events", flat=True)
    project.webhook_events = sorted({event for events in wanted for event in events})
    project.save(update_fields=["webhook_events"])
