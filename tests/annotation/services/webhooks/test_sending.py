import threading
from datetime import timedelta

import pytest
import standardwebhooks
from django.utils import timezone

from annotation.models.webhooks import Delivery, EventType, Webhook
from annotation.services.projects import set_roles
from annotation.services.webhooks import sending
from annotation.services.webhooks.events import announce
from annotation.services.webhooks.sending import RETRY_AFTER, sending_deliveries, take_turn
from annotation.services.webhooks.writes import change_webhook, renew_secret, send_again, send_test
from tests import make
from tests.processes import eventually
from tests.webhooks import receiving, replying, send_what_is_due, webhook


@pytest.fixture
def hook(project, receiver, ml):
    return webhook(project, url=receiver.url, by=ml)


def happen(project, **options):
    announce(project, EventType.JOB_ENDED, [("runs/1", {"failure": "“é” \0"})], **options)
    return Delivery.objects.latest("pk")


def outcome(delivery):
    delivery.refresh_from_db()
    return delivery.state, delivery.attempts, delivery.status


def test_events_arrive_in_order_and_signed(project, hook, receiver):
    deliveries = [happen(project), send_test(hook)]
    assert receiver.got == []
    for _ in range(2):
        send_what_is_due()

    verify = standardwebhooks.Webhook(hook.secret).verify
    assert [(verify(got.body, got.headers), got.headers["webhook-id"]) for got in receiver.got] == [
        (each.payload, each.message_id) for each in deliveries
    ]
    assert {outcome(each) for each in deliveries} == {("delivered", 1, 204)}


def test_a_failure_is_retried_ever_later_and_then_turns_the_webhook_off(project, hook, receiver):
    receiver.reply = replying(500, b"It\nbroke.")
    delivery, pauses = happen(project), []
    for _ in range(len(RETRY_AFTER) + 1):
        Delivery.objects.update(due_at=timezone.now())
        for _ in range(2):
            send_what_is_due()
        delivery.refresh_from_db()
        pauses.append(delivery.due_at - delivery.attempted_at)

    assert pauses == [*RETRY_AFTER, timedelta()]
    assert outcome(delivery) == ("failed", len(receiver.got), 500)
    assert delivery.failure == "The receiver replied with status 500: It broke."
    assert {got.headers["webhook-id"] for got in receiver.got} == {delivery.message_id}
    assert "accepted nothing" in Webhook.objects.get(is_on=False).why_off


def test_one_event_that_is_turned_down_holds_up_no_other(project, hook, receiver):
    bad, good = happen(project), happen(project)
    Delivery.objects.filter(pk=bad.pk).update(attempts=len(RETRY_AFTER))
    Webhook.objects.update(delivered_at=timezone.now())
    receiver.reply = lambda request: replying(400 if len(receiver.got) == 1 else 200)(request)
    send_what_is_due()
    assert (outcome(bad)[0], outcome(good)[0]) == ("failed", "delivered")


def test_a_receiver_that_is_overloaded_gets_a_rest(project, hook, receiver):
    receiver.reply = replying(429)
    first, second = happen(project), happen(project)
    send_what_is_due()
    assert (outcome(first), outcome(second)) == (("waiting", 1, 429), ("waiting", 0, None))
    assert Webhook.objects.get().busy_until >= first.attempted_at + sending.REST


def test_a_receiver_that_is_gone_turns_it_off_and_the_rest_wait(project, hook, receiver, ml):
    receiver.reply = replying(410)
    first, second = happen(project), happen(project)
    send_what_is_due()
    assert (outcome(first), outcome(second)) == (("failed", 1, 410), ("waiting", 0, None))

    receiver.reply = replying(200)
    assert change_webhook(hook, is_on=True, by=ml) is None
    send_what_is_due()
    assert outcome(second) == ("delivered", 1, 200)


def test_a_test_is_tried_once_and_can_be_sent_again_with_a_new_secret(hook, receiver, ml):
    receiver.reply = replying(301)
    delivery = send_test(hook)
    send_what_is_due()
    assert outcome(delivery) == ("failed", 1, 301)
    assert "Redirects are not followed" in delivery.failure

    receiver.reply = replying(200)
    renew_secret(hook, by=ml)
    send_again(hook, Delivery.objects.all())
    send_what_is_due()
    first, second = receiver.got
    assert (first.body, first.headers["webhook-id"]) == (second.body, second.headers["webhook-id"])
    assert standardwebhooks.Webhook(hook.secret).verify(second.body, second.headers)
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        standardwebhooks.Webhook(hook.secret).verify(first.body, first.headers)


def test_nothing_is_sent_that_may_no_longer_be(project, hook, receiver, settings, monkeypatch):
    def failure(**options):
        delivery = happen(project, **options)
        send_what_is_due()
        return Delivery.objects.get(pk=delivery.pk).failure

    with monkeypatch.context() as patch:
        patch.setattr(sending, "is_admitted", lambda *_, **__: False)
        assert "paused until its owner signs in" in failure()
    settings.WEBHOOK_ALLOWED_HOSTS = []
    assert "not a public address" in failure()
    settings.SECRET_KEY = "another"
    assert "CHAINMARK_SECRET_KEY" in failure()
    assert receiver.got == []


def test_the_owners_role_is_checked_again_when_sending(project, hook, receiver, ml):
    for_ml, for_staff = happen(project, role="ml"), happen(project)
    set_roles(project=project, user=ml, roles=["lead"])
    send_what_is_due()
    assert (outcome(for_ml), outcome(for_staff)) == (("failed", 1, None), ("delivered", 1, 204))

    project.memberships.filter(user=ml).update(roles=["annotator"])
    happen(project)
    send_what_is_due()
    assert (len(receiver.got), Webhook.objects.get().is_on) == (1, False)


def test_a_webhook_that_a_worker_holds_is_left_until_its_lease_ends(project, hook, receiver):
    happen(project)
    for seconds, sent in [(60, 0), (-1, 1)]:
        Webhook.objects.update(busy_until=timezone.now() + timedelta(seconds=seconds))
        take_turn(hook, threading.Event())
        assert len(receiver.got) == sent


def test_a_receiver_that_hangs_holds_up_no_annotator_and_no_other_receiver(
    transactional_db, project, annotator, hook, receiver, network, monkeypatch
):
    monkeypatch.setattr(sending, "POLL_SECONDS", 0.05)
    monkeypatch.setattr("annotation.services.webhooks.transport.DEADLINE_SECONDS", 600)
    answer = threading.Event()
    receiver.reply = lambda request: answer.wait() and replying(200)(request)
    make.open_round(project, 4)
    with receiving() as other, sending_deliveries():
        network.open.add(other.server_port)
        webhook(project, url=other.url)
        make.submitted(annotator)
        eventually(lambda: receiver.got)
        for _ in range(2):
            make.submitted(annotator)
        eventually(lambda: len(other.got) == 3)
        assert len(receiver.got) == 1
        answer.set()
        eventually(lambda: not Delivery.objects.exclude(state="delivered").exists())
    assert len(receiver.got) == 3
