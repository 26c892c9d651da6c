"""HTTP: where the token may go, and which requests may be sent again."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import IO, Any, TypeVar
from urllib.parse import urlsplit

import httpx

from chainmark_client.errors import ApiError, ConnectionFailed, UnexpectedReply
from chainmark_client.replies import read_file, read_json, unexpected, without_query

T = TypeVar("T")
Failure = ApiError | UnexpectedReply | ConnectionFailed

_CONNECT_SECONDS = 10
# Gunicorn closes a connection that idles for 2 s. A write that crossed with that would be in doubt.
_IDLE_SECONDS = 1
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 15.0
_MOST_REDIRECTS = 5
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_OUTAGES = {502, 503, 504}

logger = logging.getLogger("chainmark_client")


class Connection:
    """Requests to one site. A path lies under its /api/v1/, so no caller can name another host."""

    def __init__(
        self, url: str, token: str, *, headers: Mapping[str, str], timeout: float, retry_for: float
    ) -> None:
        self.site = _site_of(url)
        # httpx would quote a token that it cannot send.
        if not (token.isascii() and token.isprintable()):
            raise ValueError("The token has characters that no token has. Copy it again.")
        # Given to each request and not to httpx's client, which would pass them on to a redirect.
        self._credentials = httpx.Headers(headers)
        self._credentials["Authorization"] = f"Bearer {token}"
        self._retry_for = retry_for
        self._has_answered = False
        self._http = httpx.Client(
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            limits=httpx.Limits(keepalive_expiry=_IDLE_SECONDS),
        )

    def close(self) -> None:
        self._http.close()

    def check(self) -> None:
        """Make sure that the site is Chainmark and takes the token, before any data goes there."""

        def read_user(reply: httpx.Response) -> None:
            user = read_json(reply)
            if not (isinstance(user, dict) and "is_site_admin" in user):
                raise unexpected(reply)

        self._send("GET", "me/", read_user)
        self._has_answered = True

    def request(self, method: str, path: str, **options: Any) -> Any:
        """Return the reply's JSON. The options are those of httpx's `build_request`."""
        return self._send(method, path, read_json, **options)

    def download(self, path: str, file: IO[bytes], **options: Any) -> None:
        self._send("GET", path, partial(self._read_download, file=file), **options)

    def _read_download(self, reply: httpx.Response, file: IO[bytes]) -> None:
        """A download may be redirected to where the file is stored, which gets no credentials."""
        for _ in range(_MOST_REDIRECTS):
            if not reply.has_redirect_location:
                break
            reply.close()
            stored = self._http.build_request("GET", reply.url.join(reply.headers["Location"]))
            reply = self._http.send(stored, stream=True)
        with closing(reply):
            read_file(reply, file)

    def _send(
        self, method: str, path: str, read: Callable[[httpx.Response], T], **options: Any
    ) -> T:
        deadline, backoff = time.monotonic() + self._retry_for, _FIRST_PAUSE
        while True:
            try:
                return self._send_once(method, path, read, **options)
            except (ApiError, UnexpectedReply, ConnectionFailed) as error:
                if method != "GET" and _may_have_been_handled(error):
                    error.may_have_happened = True
                    error.add_note(f"{method} {path} may have been stored, so it was not repeated.")
                    raise
                asked = None if isinstance(error, ConnectionFailed) else error.retry_after
                pause = max(asked or 0, backoff)
                if not self._may_pass(error) or time.monotonic() + pause > deadline:
                    raise
                logger.warning("%s Trying again in %.1f s.", error, pause)
            time.sleep(pause)
            backoff = min(2 * backoff, _LONGEST_PAUSE)

    def _send_once(
        self,
        method: str,
        path: str,
        read: Callable[[httpx.Response], T],
        headers: Mapping[str, str] | None = None,
        **options: Any,
    ) -> T:
        url = f"{self.site}/api/v1/{path}"
        request = self._http.build_request(method, url, headers=self._credentials, **options)
        request.headers.update(headers)
        try:
            with closing(self._http.send(request, stream=True)) as reply:
                return read(reply)
        except httpx.RequestError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise ConnectionFailed(
                f"The connection to {without_query(error.request.url)} failed: {cause}.",
                was_sent=not isinstance(error, _NEVER_SENT),
            ) from error

    def _may_pass(self, error: Failure) -> bool:
        """Whether waiting may help. A site that has never answered is more likely mistyped."""
        if isinstance(error, ConnectionFailed):
            return self._has_answered
        if error.status in _OUTAGES:
            return self._has_answered or error.retry_after is not None
        return error.status == httpx.codes.TOO_MANY_REQUESTS


def _may_have_been_handled(error: Failure) -> bool:
    """Only a redirect, a refusal or a failure to connect shows that a write was not stored."""
    if isinstance(error, ConnectionFailed):
        return error.was_sent
    return not 300 <= error.status < 500


def _site_of(url: str) -> str:
    parts = urlsplit(url)
    # httpx would send a user and password in place of the token.
    is_plain = not (parts.query or parts.fragment or "@" in parts.netloc)
    if not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and is_plain):
        raise ValueError(
            "Give the site's address as in https://example.org/chainmark, with no user or query."
        )
    return url.rstrip("/").removesuffix("/api/v1")
