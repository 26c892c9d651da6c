"""What the client talks to: workers, a clock that does not wait, and a server with a script."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

from django.utils import timezone

from jobs.models import Queue, Worker

HANG_UP = object()


def start_workers():
    for queue in Queue:
        Worker.objects.create(name="test", queue=queue, seen_at=timezone.now() + timedelta(days=1))


@dataclass
class Clock:
    """Stands in for the module `time`. `meanwhile` is what happens during each sleep."""

    pauses: list = field(default_factory=list)
    meanwhile: object = None

    def monotonic(self):
        return sum(self.pauses)

    def sleep(self, seconds):
        self.pauses.append(seconds)
        assert len(self.pauses) < 200, "The client would wait for ever."
        if self.meanwhile:
            self.meanwhile()


def reply(body, status=200, **headers):
    """Text is a web page, bytes are a file, and anything else is JSON."""
    kind = {str: "text/html", bytes: "application/zip"}.get(type(body), "application/json")
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, {"Content-Type": kind, "Content-Length": len(body)} | named, body


def refusal(status, code, **headers):
    return reply({"error": {"code": code, "message": "Not now.", "details": []}}, status, **headers)


ME = reply({"username": "ada", "is_site_admin": False})


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(
            SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
        )
        if (scripted := self.server.replies.pop(0)) is HANG_UP:
            return
        status, headers, content = scripted
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_):
        pass


@contextmanager
def scripted_server(*replies, port=0):
    """It gives its `replies` in turn, and keeps the requests in `seen`."""
    with HTTPServer(("127.0.0.1", port), Scripted) as server:
        server.replies, server.seen = list(replies), []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
