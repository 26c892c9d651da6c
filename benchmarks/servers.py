"""Servers and databases that last as long as a benchmark needs them."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psycopg2

PATIENCE_SECONDS = 600

Command = Sequence[str | Path]


@contextmanager
def new_database(server: str) -> Iterator[str]:
    """Yield the URL of an empty database on a PostgreSQL server, or nothing if there is none."""
    if not server:
        yield ""
        return
    name = f"benchmark_{secrets.token_hex(4)}"
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def new_home(postgresql: str = "") -> Iterator[None]:
    """Point this process's settings at a throwaway site. Set Django up inside it."""
    with TemporaryDirectory() as home, new_database(postgresql) as database:
        os.environ.update(
            CHAINMARK_HOME=home,
            CHAINMARK_URL="",
            DATABASE_URL=database,
            DJANGO_SETTINGS_MODULE="chainmark.settings",
        )
        yield


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def run(command: Command, environment: Mapping[str, str] | None, folder: Path) -> str:
    """Return what a command prints, or end the benchmark with it if the command fails."""
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed.\n{done.stdout}{done.stderr}")
    return done.stdout


def _answers(port: int) -> bool:
    with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection, suppress(OSError):
        connection.request("GET", "/")
        connection.getresponse().read()
        return True
    return False


@contextmanager
def serving(
    command: Command,
    environment: Mapping[str, str],
    folder: Path,
    port: int,
    *,
    is_up: Callable[[int], bool] = _answers,
) -> Iterator[int]:
    """Yield a server's process id once it answers on its port."""
    with (log := folder / "log").open("w") as output:
        server = subprocess.Popen(
            command, env=environment, cwd=folder, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_up(port):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{command[0]} did not start.\n{log.read_text()}")
            time.sleep(0.2)
        yield server.pid
    finally:
        server.terminate()
        server.wait()
