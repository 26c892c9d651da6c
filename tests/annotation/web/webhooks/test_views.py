from annotation.models.webhooks import Delivery, Webhook
from annotation.services.webhooks.owners import OWNER_LEFT, revoke
from tests.webhooks import NOWHERE, webhook

LIST = "/p/trivia/webhooks/"


def test_a_new_webhook_shows_its_secret_once(ml, signed_in):
    client, form = signed_in(ml), {"url": "http://10.0.0.1/", "events": ["job.ended"]}
    refused = client.post(LIST, form).text
    assert "is not a public address" in refused
    assert 'value="http://10.0.0.1/"' in refused

    shown = client.post(LIST, form | {"url": NOWHERE}, follow=True).text
    hook = Webhook.objects.get(owner=ml, events=["job.ended"])
    assert hook.secret in shown
    assert hook.secret not in client.get(LIST).text


def test_the_log_shows_a_test_and_sends_it_again(project, lead, signed_in):
    client, page = signed_in(lead), webhook(project).get_absolute_url()
    waiting = client.post(page, {"action": "test"}, follow=True).text
    assert "No worker is running" in waiting
    assert "hx-trigger" in waiting

    for button in ({"again": Delivery.objects.get().pk}, {"action": "failed"}):
        failure = {"failure": "It broke.", "attempted_at": project.created_at}
        Delivery.objects.update(state="failed", attempts=1, **failure)
        assert "Failing" in client.get(LIST).text
        assert "It broke." in client.get(page).text
        assert "No deliveries match" in client.get(f"{page}?state=delivered").text
        assert "1 event will be sent again" in client.post(page, button, follow=True).text
        assert Delivery.objects.get().state == "waiting"


def test_it_is_turned_on_changed_and_deleted(project, lead, ml, signed_in):
    client, page = signed_in(lead), webhook(project).get_absolute_url()
    assert signed_in(ml).get(page).status_code == 404
    revoke(Webhook.objects.all(), OWNER_LEFT)
    assert OWNER_LEFT in client.get(page).text
    for address, button in [(page, {"action": "on"}), (f"{page}settings/", {"renew": ""})]:
        shown = client.post(address, button, follow=True).text
        assert Webhook.objects.get(is_on=True).secret in shown

    client.post(f"{page}settings/", {"url": f"{NOWHERE}/new", "events": ["round.finished"]})
    assert Webhook.objects.get(events=["round.finished"]).url == f"{NOWHERE}/new"
    client.post(f"{page}settings/", {"delete": ""})
    assert not Webhook.objects.exists()
