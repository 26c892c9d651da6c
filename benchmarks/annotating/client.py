"""As little of a browser as the tools need, so that the client takes little of the CPU."""

import json
import time
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPMessage
from http.cookies import SimpleCookie
from urllib.parse import urlencode

# Shorter than any server's, so that none closes a connection under a request.
KEEP_ALIVE_SECONDS = 1


class Failed(Exception):
    """A tool did not answer as it does when all is well."""


class Client:
    def __init__(self, port: int, cookies: Mapping[str, str] | None = None) -> None:
        self.origin = f"http://127.0.0.1:{port}"
        self.cookies = dict(cookies or {})
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self._used_at = 0.0
        self.last_headers = HTTPMessage()

    def get(self, path: str) -> str:
        return self._send("GET", path, None, {})

    def post_form(self, path: str, form: Mapping[str, str], headers: Mapping[str, str] = {}) -> str:
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self._send("POST", path, urlencode(form).encode(), {**kind, **headers})

    def post_json(self, path: str, body: object, headers: Mapping[str, str] = {}) -> str:
        kind = {"Content-Type": "application/json"}
        return self._send("POST", path, json.dumps(body).encode(), {**kind, **headers})

    def _send(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> str:
        if time.monotonic() - self._used_at > KEEP_ALIVE_SECONDS:
            self._connection.close()
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = {"Cookie": cookies, "Origin": self.origin, **headers}
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        text = response.read().decode()
        self._used_at, self.last_headers = time.monotonic(), response.headers
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: each.coded_value for name, each in SimpleCookie(header).items()}
        if response.status >= 400:
            raise Failed(f"{method} {path} got {response.status}: {text[:500]}")
        return text
