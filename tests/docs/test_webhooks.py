import re

from annotation.services.webhooks.writes import renew_secret, send_test
from tests.webhooks import closed_network, receiving, send_what_is_due, webhook


def test_the_manuals_receiver_takes_only_what_its_secret_signed(
    project, lead, pytestconfig, settings, monkeypatch, capsys
):
    settings.WEBHOOK_ALLOWED_HOSTS = ["127.0.0.1"]
    page = (pytestconfig.rootpath / "docs" / "webhooks.md").read_text()
    with closed_network() as network, receiving() as server:
        network.open.add(server.server_port)
        hook = webhook(project, url=server.url)
        monkeypatch.setenv("WEBHOOK_SECRET", hook.secret)
        exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], script := {})
        server.RequestHandlerClass = script["Receiver"]
        for _ in range(2):
            url = send_test(hook).payload["data"]["url"]
            send_what_is_due()
            renew_secret(hook, by=lead)

    assert [each.status for each in hook.deliveries.order_by("pk")] == [204, 401]
    assert capsys.readouterr().out == f"webhook.test {url}\n"
