import errno
import os
import socket
import webbrowser
from argparse import ArgumentParser
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.db import connection
from django.urls import reverse

from accounts.setup import first_admin, issue_setup_secret
from chainmark import supervisor
from chainmark.bootstrap import prepare_embedded_broker
from chainmark.demo import set_up_demo
from chainmark.management.base import ChainmarkCommand
from chainmark.operations.metrics.folder import metrics_environment
from chainmark.pruning import pruning_periodically
from jobs.models import Queue
from refusals import Refusal


class Command(ChainmarkCommand):
    help = "Serve the site, with a worker for each queue, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a demo project")
        parser.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000")
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--no-browser", action="store_true", help="don't open the site")
        parser.add_argument(
            "--no-workers", action="store_true", help="start no workers, as they run elsewhere"
        )

    def handle(self, *, demo: bool, port: int, host: str, **options: Any) -> None:
        # Bound here and handed to gunicorn, so that a busy port is refused before anything starts.
        with _listen(host, port) as listener:
            prepare_embedded_broker()
            if demo:
                set_up_demo()
            url = self._publish_address(host, listener.getsockname()[1])
            self.stdout.write(f"Chainmark is at {url} and keeps its data in {settings.HOME}")
            if first_admin() is None:
                url = urljoin(url, reverse("setup", args=[issue_setup_secret()]))
                self.stdout.write(f"Make the first account at this link, which works once:\n{url}")
            self.stdout.flush()
            connection.close()

            workers = [] if options["no_workers"] else [*map(supervisor.worker, Queue.values)]
            with pruning_periodically(), metrics_environment() as environment:
                supervisor.supervise(
                    [supervisor.web_server(listener, environment), *workers],
                    once_started=None if options["no_browser"] else lambda: webbrowser.open(url),
                )

    def _publish_address(self, host: str, port: int) -> str:
        """Settle the site's address, which the children read from the environment."""
        if not os.environ.get("CHAINMARK_URL"):
            if host == "0.0.0.0":
                self.tell("Other machines are turned away until CHAINMARK_URL names this site.")
                host = "127.0.0.1"
            os.environ["CHAINMARK_URL"] = f"http://{host}:{port}"
        return os.environ["CHAINMARK_URL"].rstrip("/")


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise Refusal(f"{port} is not a port. Choose one from 1 to 65535.")
    try:
        return socket.create_server((host, port), backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refusal(
                f"Port {port} is in use, perhaps by another Chainmark. "
                "Stop that program, or choose another port with --port."
            ) from None
        raise Refusal(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
