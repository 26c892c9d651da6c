"""A receiver on loopback, and a network on which nothing else can be reached."""

import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from django.utils import timezone

from annotation.models.webhooks import Delivery, Webhook
from annotation.services.webhooks.sending import take_turn
from annotation.services.webhooks.writes import add_webhook

NOWHERE = "https://receiver.invalid/hooks"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.got.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        with suppress(OSError):
            self.server.reply(self)

    def log_message(self, *_):
        pass


def replying(status, body=b"", **headers):
    def reply(request):
        request.send_response(status)
        for name, value in headers.items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(body)

    return reply


@contextmanager
def receiving(tls=None):
    """It keeps its requests in `got`, and answers each with its function `reply`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.got, server.reply, server.closing = [], replying(204), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/hooks"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@contextmanager
def closed_network():
    """Only `names` resolve, and only the ports in `open` on loopback can be connected to."""
    network = SimpleNamespace(names={"127.0.0.1": ["127.0.0.1"]}, open=set(), asked=[])
    connect, strays = socket.socket.connect, []

    def resolve(host, port, **_):
        network.asked.append(host)
        if host not in network.names:
            raise socket.gaierror
        return [
            (socket.AF_INET6 if ":" in each else socket.AF_INET, 1, 6, "", (each, port))
            for each in network.names[host]
        ]

    def guarded(sock, address):
        if address[0] != "127.0.0.1" or address[1] not in network.open:
            strays.append(address)
            raise ConnectionRefusedError
        connect(sock, address)

    # Only Chainmark's own sender, since the tests' broker and database have sockets too.
    own = SimpleNamespace(**vars(socket))
    own.getaddrinfo, own.socket = resolve, type("Guarded", (socket.socket,), {"connect": guarded})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("annotation.services.webhooks.transport.socket", own)
        yield network
    assert strays == []


def webhook(project, *events, url=NOWHERE, by=None):
    return add_webhook(project, url=url, by=by, **({"events": events} if events else {}))


def told(*keys):
    """Each recorded event's type, and these keys of its data."""
    payloads = [each.payload for each in Delivery.objects.order_by("pk")]
    return [(each["type"], *(each["data"].get(key) for key in keys)) for each in payloads]


def send_what_is_due():
    Webhook.objects.update(busy_until=timezone.now())
    for each in Webhook.objects.order_by("pk"):
        take_turn(each, threading.Event())
