from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from annotation.models.webhooks import Delivery, Webhook
from annotation.services.projects import set_roles
from annotation.services.webhooks.writes import (
    LOG_KEPT,
    MAX_WEBHOOKS,
    change_webhook,
    send_test,
)
from chainmark.deletion.services import delete_project
from chainmark.people.services import set_active, set_admin
from refusals import Refusal
from tests import make
from tests.api import undone
from tests.backups import all_rows
from tests.webhooks import NOWHERE, webhook


def test_no_row_holds_the_secret_and_the_log_no_token(project, lead):
    hook = webhook(project, url=f"{NOWHERE}/a-token", by=lead)
    change_webhook(hook, url=f"{NOWHERE}/another-token", is_on=False, by=lead)
    assert hook.secret.removeprefix("whsec_") not in str(all_rows())
    assert [event.text for event in project.events.filter(kind="change").order_by("pk")] == [
        "Added a webhook to receiver.invalid",
        "Webhook to receiver.invalid: changed its URL, which was at receiver.invalid; "
        "turned it off",
    ]


def test_what_is_past_a_limit_is_refused(project):
    with pytest.raises(Refusal, match="at most 2000 characters"):
        webhook(project, url=NOWHERE + "a" * 2000)
    with pytest.raises(Refusal, match="Choose one or more of the events"):
        webhook(project, "annotation.deleted")
    for _ in range(MAX_WEBHOOKS):
        webhook(project)
    with pytest.raises(Refusal, match="Delete one first"):
        webhook(project)


def test_an_owner_who_loses_the_role_loses_the_webhook_and_its_secret(project, lead, ml):
    admin, other = make.user(is_superuser=True), make.user(is_superuser=True)
    kept = webhook(project, by=lead)
    for owner, lose in [
        (ml, lambda: set_roles(project=project, user=ml, roles=["annotator"])),
        (ml, lambda: set_active(ml, False, by=admin)),
        (other, lambda: set_admin(other, False, by=admin)),
    ]:
        with undone():
            hook = webhook(project, by=owner)
            known = hook.secret
            lose()
            assert list(Webhook.objects.filter(is_on=True)) == [kept]
            assert change_webhook(hook, is_on=True, by=lead) not in (None, "", known)
            assert (hook.owner, hook.why_off) == (lead, "")
        owner.refresh_from_db()


def test_whoever_points_it_elsewhere_becomes_its_owner(project, lead, ml):
    hook = webhook(project, by=ml)
    change_webhook(hook, url=hook.url, events=["job.ended"], is_on=False, by=lead)
    assert hook.owner == ml
    change_webhook(hook, url=f"{NOWHERE}/mine", by=lead)
    assert Webhook.objects.get().owner == lead


def test_a_deleted_project_sends_nothing_more(project, lead):
    send_test(webhook(project))
    delete_project(project, name="Trivia", by=lead)
    assert not Delivery.objects.exists()


def test_old_deliveries_are_pruned(project, capsys, settings, tmp_path):
    settings.HOME, hook = tmp_path, webhook(project)
    send_test(hook)
    Delivery.objects.update(due_at=timezone.now() - LOG_KEPT - timedelta(minutes=1))
    recent = send_test(hook)
    call_command("prune")
    assert capsys.readouterr().out == "Removed webhook deliveries: 1.\n"
    assert Delivery.objects.get() == recent
