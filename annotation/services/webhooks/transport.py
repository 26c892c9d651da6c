"""One POST to an address that a user chose.

It uses http.client on a socket of its own. So the address that was checked is the one connected
to, no proxy or redirect leads elsewhere, and one deadline covers the whole exchange.
"""

import socket
import ssl
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import quote, urlsplit

from django.conf import settings

from annotation.rules.addresses import HOST_NAME, check_reachable, spelled_addresses
from refusals import Refusal

DEADLINE_SECONDS = 15
MAX_REPLY_BYTES = 500


@dataclass(frozen=True)
class Target:
    is_tls: bool
    host: str
    port: int
    path: str

    @classmethod
    def of(cls, url: str) -> "Target":
        with suppress(ValueError):
            parts = urlsplit(url)
            host = (parts.hostname or "").encode("idna").decode()
            is_host = HOST_NAME.fullmatch(host) or (":" in host and spelled_addresses(host))
            is_plain = url.isprintable() and " " not in url and not {*"@%"} & {*parts.netloc}
            if parts.scheme in ("http", "https") and is_host and is_plain and parts.port != 0:
                is_tls = parts.scheme == "https"
                path = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
                path = quote(path, safe="%/?:@!$&'()*+,;=[]")
                return cls(is_tls, host, parts.port or (443 if is_tls else 80), path)
        raise Refusal(
            "Give the receiver's whole URL, such as https://example.org/hooks/chainmark. "
            "It holds no user name or password."
        )

    def check(self, addresses: list[str]) -> None:
        check_reachable(self.host, addresses, settings.WEBHOOK_ALLOWED_HOSTS)


@dataclass(frozen=True)
class Reply:
    status: int
    # The start of its body, unless it is a success.
    text: str = ""

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300


def check_url(url: str) -> None:
    """Refuse what is wrong on its face. A name's addresses are checked at each connection."""
    target = Target.of(url)
    target.check(spelled_addresses(target.host))


def post(url: str, body: bytes, headers: dict[str, str]) -> Reply:
    """Return the receiver's reply, or refuse with the reason why there is none."""
    target, deadline = Target.of(url), time.monotonic() + DEADLINE_SECONDS
    try:
        addresses = _resolve(target)
        target.check([address[0] for _, address in addresses])
        with _connect(addresses, deadline) as connected, _cut_off(connected, deadline):
            return _exchange(target, connected, body, headers, deadline)
    except socket.gaierror:
        raise Refusal(f"The name {target.host} was not found.") from None
    except ssl.SSLCertVerificationError as error:
        raise Refusal(f"The receiver's certificate was refused: {error.verify_message}") from None
    except (OSError, HTTPException) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            raise Refusal(f"There was no reply within {DEADLINE_SECONDS} seconds.") from None
        reason = error.strerror if isinstance(error, OSError) else None
        raise Refusal(f"The connection failed: {reason or 'no HTTP reply came'}.") from None


def _resolve(target: Target) -> list[tuple[int, Any]]:
    """On a thread, since a look-up has no time-out and cannot be interrupted."""
    found: Future[list[Any]] = Future()

    def look_up() -> None:
        try:
            found.set_result(socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM))
        except OSError as error:
            found.set_exception(error)

    threading.Thread(target=look_up, daemon=True).start()
    return [(family, address) for family, *_, address in found.result(DEADLINE_SECONDS)]


def _connect(addresses: list[tuple[int, Any]], deadline: float) -> socket.socket:
    failure: OSError = TimeoutError()
    for tried, (family, address) in enumerate(addresses):
        if (seconds := deadline - time.monotonic()) <= 0:
            break
        try:
            with ExitStack() as on_failure:
                attempt = on_failure.enter_context(socket.socket(family))
                # An address that is silent must leave time for the others.
                attempt.settimeout(seconds / min(len(addresses) - tried, 3))
                attempt.connect(address)
                attempt.settimeout(DEADLINE_SECONDS)
                on_failure.pop_all()
                return attempt
        except OSError as error:
            failure = error
    raise failure


@contextmanager
def _cut_off(connected: socket.socket, deadline: float) -> Iterator[None]:
    """A socket's own time-out starts again with each byte, so a slow drip would never meet it."""
    # A copy, since TLS takes the original over.
    with connected.dup() as copy:

        def cut() -> None:
            with suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _exchange(
    target: Target, connected: socket.socket, body: bytes, headers: dict[str, str], deadline: float
) -> Reply:
    connection = HTTPConnection(target.host, target.port)
    if target.is_tls:
        connection.default_port = 443
        connected = _tls().wrap_socket(connected, server_hostname=target.host)
    with connected:
        connection.sock = connected
        connection.request("POST", target.path, body, headers | {"Connection": "close"})
        with connection.getresponse() as response:
            # Headers that were cut off look complete.
            if time.monotonic() >= deadline:
                raise TimeoutError
            reply = Reply(response.status)
            if not reply.is_success:
                with suppress(OSError, HTTPException, ValueError):
                    text = response.read1(MAX_REPLY_BYTES).decode(errors="replace")
                    return Reply(reply.status, " ".join(text.replace("\0", "").split()))
            return reply


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
