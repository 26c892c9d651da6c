"""A Label Studio on loopback that calls no other host."""

import json
import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote, urlsplit

from benchmarks.servers import Command, free_port, run, serving

NO_OUTSIDE_CALLS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


@dataclass(frozen=True)
class LabelStudio:
    port: int
    token: str
    pid: int

    def call(self, path: str, body: object = None) -> tuple[Any, float]:
        """Return the reply, and the seconds from sending to its last byte."""
        content = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        connection = HTTPConnection("127.0.0.1", self.port, timeout=3600)
        started = time.perf_counter()
        connection.request("POST" if content else "GET", path, content, headers)
        response = connection.getresponse()
        reply, seconds = response.read(), time.perf_counter() - started
        connection.close()
        if response.status >= 300:
            sys.exit(f"Label Studio answered {path} with {response.status}: {reply[:1000]!r}")
        return json.loads(reply), seconds


def database_settings(database: str) -> dict[str, str]:
    if not database:
        return {}
    url = urlsplit(database)
    return {
        "DJANGO_DB": "postgresql",
        "POSTGRE_HOST": url.hostname or "",
        "POSTGRE_PORT": str(url.port or 5432),
        "POSTGRE_USER": unquote(url.username or ""),
        "POSTGRE_PASSWORD": unquote(url.password or ""),
        "POSTGRE_NAME": url.path.removeprefix("/"),
    }


@contextmanager
def label_studio(environment: Path, database: str, *, workers: int = 0) -> Iterator[LabelStudio]:
    """Serve it with so many workers of gunicorn, or with none by its own `start`."""
    programs, port, token = environment.resolve() / "bin", free_port(), secrets.token_hex(20)
    account = ["--username", "benchmark@example.com", "--password", secrets.token_hex()]
    account += ["--user-token", token, "--enable-legacy-api-token"]
    with TemporaryDirectory() as name:
        folder = Path(name)
        settings = {"PATH": os.environ["PATH"], "HOME": name, "LABEL_STUDIO_BASE_DATA_DIR": name}
        settings |= NO_OUTSIDE_CALLS | database_settings(database)
        command: Command = [
            *(programs / "label-studio", "start", "--no-browser", *account),
            *("--internal-host", "127.0.0.1", "--port", str(port)),
        ]
        if workers:
            run([programs / "label-studio", "init", *account], settings, folder)
            (package,) = programs.parent.glob("lib/*/site-packages/label_studio")
            settings["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
            command = [
                *(programs / "gunicorn", "core.wsgi", "--pythonpath", package, "--preload"),
                *("--bind", f"127.0.0.1:{port}", "--workers", str(workers), "--timeout", "600"),
            ]
        with serving(command, settings, folder, port) as pid:
            yield LabelStudio(port, token, pid)
