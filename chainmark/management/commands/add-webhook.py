from argparse import ArgumentParser
from typing import Any

from annotation.models.webhooks import EventType
from annotation.services.webhooks.writes import add_webhook, change_webhook
from chainmark.management.base import ChainmarkCommand, add_project_option, find_project


class Command(ChainmarkCommand):
    help = "Add a webhook and print its secret. One that has this URL already is turned on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL", help="where the events are posted")
        add_project_option(parser)
        parser.add_argument(
            "--event", action="append", choices=EventType.values, help="repeatable; default: all"
        )

    def handle(self, *, url: str, project: str, event: list[str] | None, **options: Any) -> None:
        found = find_project(project)
        if webhook := found.webhooks.filter(url=url).order_by("pk").first():
            secret = change_webhook(webhook, events=event, is_on=True, by=None)
        else:
            secret = add_webhook(found, url=url, events=event or EventType.values, by=None).secret
        if secret:
            self.stdout.write(secret)
        else:
            self.tell("The project has this webhook already. It is on, and keeps its secret.")
