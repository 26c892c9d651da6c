from zipfile import ZipFile

from django.core.management import call_command

from annotation.models.webhooks import Webhook
from annotation.services.webhooks.writes import send_test
from tests.backups import empty_the_database
from tests.webhooks import NOWHERE, closed_network, send_what_is_due


def add(capsys, *flags):
    capsys.readouterr()
    call_command("add-webhook", NOWHERE, "--project", "trivia", *flags)
    return capsys.readouterr().out.strip()


def test_it_prints_the_secret_once_and_can_be_repeated(project, capsys):
    assert add(capsys) == Webhook.objects.get().secret
    assert add(capsys, "--event", "job.ended") == ""
    assert Webhook.objects.get().events == ["job.ended"]


def test_a_restored_site_posts_nothing_until_it_is_run_again(
    transactional_db, project, capsys, tmp_path
):
    old = add(capsys)
    send_test(hook := Webhook.objects.get())
    call_command("backup", file := tmp_path / "site.zip")
    with ZipFile(file) as archive:
        stored = archive.read("tables/annotation.webhook.jsonl").decode()
    assert NOWHERE in stored
    assert hook.encrypted_secret not in stored

    empty_the_database()
    call_command("restore", file)
    assert "off until you turn them on, in the projects: trivia." in capsys.readouterr().err
    with closed_network() as network:
        send_what_is_due()
    assert (network.asked, hook.deliveries.get().attempts) == ([], 0)
    assert old != add(capsys) == Webhook.objects.get(is_on=True).secret
