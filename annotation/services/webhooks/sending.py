"""Sending deliveries from a worker. Their rows say what is due, so no broker is involved.

A webhook is served by one thread at a time, for one short turn. So a receiver that is slow or
down holds up only its own deliveries, and the worker's jobs not at all.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

import standardwebhooks
from django.db import connection
from django.db.models import Exists, OuterRef
from django.utils import timezone

from accounts.provider_checks import is_admitted
from annotation.models.webhooks import TEST_EVENT, Delivery, Webhook
from annotation.services.webhooks.owners import OWNER_LEFT, owner_roles, revoke
from annotation.services.webhooks.transport import Reply, post
from jobs.db_retry import retry_on_outage
from jobs.periodic import run_periodically
from refusals import Refusal

POLL_SECONDS = 1
MAX_THREADS = 8
TURN_SECONDS = 10
# It outlasts a turn whose last attempt takes all its time. A killed worker's lease runs out.
LEASE = timedelta(seconds=60)
# For a receiver that is down or overloaded, which the next delivery would not change.
REST = timedelta(seconds=5)
OVERLOADED = {429, 502, 503, 504}
GONE = 410
RETRY_AFTER = [
    timedelta(seconds=5),
    *(timedelta(minutes=minutes) for minutes in (1, 5, 30)),
    *(timedelta(hours=hours) for hours in (2, 5, 10, 10)),
]

logger = logging.getLogger(__name__)


@contextmanager
def sending_deliveries() -> Iterator[None]:
    sender = Sender()
    poll = partial(retry_on_outage, sender.start_turns, gives_up=sender.stopping.is_set)
    with run_periodically(poll, seconds=POLL_SECONDS):
        try:
            yield
        finally:
            sender.stop()


class Sender:
    def __init__(self) -> None:
        self._threads: list[threading.Thread] = []
        self.stopping = threading.Event()

    def start_turns(self) -> None:
        """Those that have waited longest go first."""
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        due = Delivery.objects.due().filter(webhook=OuterRef("pk"))
        free = Webhook.objects.filter(Exists(due), is_on=True, busy_until__lte=timezone.now())
        for webhook in free.order_by("busy_until")[: MAX_THREADS - len(self._threads)]:
            thread = threading.Thread(target=self._serve, args=[webhook], daemon=True)
            thread.start()
            self._threads.append(thread)

    def stop(self) -> None:
        """Give attempts in progress a moment to end. One that does not is made again later."""
        self.stopping.set()
        deadline = time.monotonic() + POLL_SECONDS
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _serve(self, webhook: Webhook) -> None:
        try:
            take_turn(webhook, self.stopping)
        except Exception:
            logger.exception("Could not send the deliveries of webhook %s", webhook.pk)
        finally:
            connection.close()


def take_turn(webhook: Webhook, stopping: threading.Event) -> None:
    """Send what is due, oldest first, unless another worker holds this webhook."""
    row, lease = Webhook.objects.filter(pk=webhook.pk), timezone.now() + LEASE
    if not row.filter(busy_until__lte=timezone.now()).update(busy_until=lease):
        return
    # Each is read with its webhook, which someone may change or turn off at any time.
    due = Delivery.objects.filter(webhook=webhook, webhook__is_on=True).order_by("pk")
    ends, rest = time.monotonic() + TURN_SECONDS, timedelta()
    while not (rest or stopping.is_set() or time.monotonic() > ends):
        if (delivery := due.due().select_related("webhook__owner").first()) is None:
            break
        if not _attempt(delivery):
            rest = REST
    row.filter(busy_until=lease).update(busy_until=timezone.now() + rest)


def _attempt(delivery: Delivery) -> bool:
    """Send it and store the outcome. Return whether its receiver can take another now."""
    # The outcome says nothing about a webhook that has been changed meanwhile.
    unchanged = {"url": delivery.webhook.url, "owner": delivery.webhook.owner}
    webhook = Webhook.objects.filter(pk=delivery.webhook_id, **unchanged)
    if not (roles := owner_roles(delivery.webhook)):
        revoke(webhook, OWNER_LEFT)
        return False
    if delivery.role and delivery.role not in roles:
        _store(delivery, Delivery.State.FAILED, None, "The webhook's owner may not see this event.")
        return True

    try:
        reply = _send(delivery)
    except Refusal as refusal:
        status, failure = None, str(refusal)
    else:
        if reply.is_success:
            _store(delivery, Delivery.State.DELIVERED, reply.status, "")
            webhook.update(delivered_at=timezone.now())
            return True
        status, failure = reply.status, _explain(reply)

    is_last = delivery.attempts >= len(RETRY_AFTER)
    gives_up = is_last or status == GONE or delivery.event == TEST_EVENT
    _store(delivery, Delivery.State.FAILED if gives_up else Delivery.State.WAITING, status, failure)
    if status == GONE:
        webhook.update(is_on=False, why_off="Its receiver replied with status 410, for “gone”.")
    elif is_last:
        dead = webhook.exclude(delivered_at__gt=timezone.now() - sum(RETRY_AFTER, timedelta()))
        dead.update(is_on=False, why_off="Its receiver accepted nothing for more than a day.")
    return status is not None and status not in OVERLOADED


def _send(delivery: Delivery) -> Reply:
    webhook = delivery.webhook
    if webhook.owner and not is_admitted(webhook.owner, unattended=True):
        raise Refusal("This webhook is paused until its owner signs in again.")
    if not (secret := webhook.secret):
        raise Refusal(
            "The worker cannot read this webhook's secret. Give it the CHAINMARK_SECRET_KEY with "
            "which that was stored, or make a new secret."
        )
    now, signer = timezone.now(), standardwebhooks.Webhook(secret)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Chainmark",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(delivery.message_id, now, delivery.body),
    }
    return post(webhook.url, delivery.body.encode(), headers)


def _explain(reply: Reply) -> str:
    said = f"The receiver replied with status {reply.status}"
    if 300 <= reply.status < 400:
        return f"{said}. Redirects are not followed, so give the final URL."
    return f"{said}: {reply.text}" if reply.text else f"{said}."


def _store(delivery: Delivery, state: Delivery.State, status: int | None, failure: str) -> None:
    now = timezone.now()
    pause = RETRY_AFTER[delivery.attempts] if state == Delivery.State.WAITING else timedelta()
    # If someone pressed "Send again" meanwhile, that stands.
    Delivery.objects.filter(pk=delivery.pk, due_at=delivery.due_at).update(
        state=state,
        status=status,
        failure=failure,
        attempts=delivery.attempts + 1,
        attempted_at=now,
        due_at=now + pause,
    )
