from annotation.models.webhooks import Delivery, Webhook
from annotation.services.webhooks.writes import send_test
from tests import make
from tests.api import Caller
from tests.webhooks import NOWHERE, webhook


def test_a_secret_is_only_in_the_reply_that_makes_it(ml):
    caller = Caller(ml)
    made = caller.post("webhooks/", url=NOWHERE)
    path = f"webhooks/{made['id']}/"
    assert made.pop("secret") == Webhook.objects.get().secret
    assert (len(made["events"]), made["owner"]) == (4, ml.username)
    assert [caller.get(path)] == caller.get("webhooks/")["results"] == [made]

    changed = caller.patch(path, events=["job.ended"])
    assert (changed["events"], changed["secret"]) == (["job.ended"], None)
    old = Webhook.objects.get().secret
    assert old != caller.post(f"{path}secret/")["secret"] == Webhook.objects.get().secret


def test_bad_input_is_refused_and_changes_nothing(project, ml):
    caller, path = Caller(ml), f"webhooks/{webhook(project, by=ml).pk}/"
    assert caller.fails("PATCH", path, url="http://10.0.0.1/") == (409, "refused")
    assert caller.fails("PATCH", path, events=[]) == (400, "invalid", "events")
    assert caller.fails("POST", "webhooks/", url=NOWHERE, secret="a") == (400, "invalid", "secret")
    assert Webhook.objects.get().url == NOWHERE
    caller.patch(path, is_on=False)
    assert caller.fails("POST", f"{path}test/") == (409, "refused")


def test_ml_staff_see_their_own_and_a_lead_all_but_the_events_of_ml_staff(project, lead, ml):
    own, other = webhook(project, by=ml), webhook(project, by=make.member(project, "ml"))
    plain, of_a_run, elsewhere = send_test(own), send_test(own), send_test(other)
    Delivery.objects.filter(pk=of_a_run.pk).update(role="ml")
    assert Caller(ml).listed("webhooks/") == [own.pk]
    assert Caller(ml).listed("webhook-deliveries/") == [plain.pk, of_a_run.pk]
    assert Caller(ml).fails("DELETE", f"webhooks/{other.pk}/") == (404, "not_found")
    assert Caller(lead).listed("webhooks/") == [own.pk, other.pk]
    assert Caller(lead).listed("webhook-deliveries/") == [plain.pk, elsewhere.pk]


def test_deliveries_are_filtered_and_sent_again(project, ml):
    caller, hook = Caller(ml), webhook(project, by=ml)
    failed, delivered = (caller.post(f"webhooks/{hook.pk}/test/") for _ in range(2))
    assert failed["payload"]["type"] == "webhook.test"
    elsewhere = send_test(webhook(project, by=ml))
    Delivery.objects.update(state="failed", attempts=1)
    Delivery.objects.filter(pk=delivered["id"]).update(state="delivered")
    assert caller.listed(f"webhook-deliveries/?state=failed&webhook={hook.pk}") == [failed["id"]]

    assert caller.post(f"webhooks/{hook.pk}/send-failed-again/") == {"count": 1}
    again = caller.post(f"webhook-deliveries/{delivered['id']}/send-again/")
    assert (again["state"], again["message_id"]) == ("waiting", delivered["message_id"])
    assert caller.listed("webhook-deliveries/?state=failed") == [elsewhere.pk]
