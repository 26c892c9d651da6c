"""Runs the site's processes, restarts any that dies, and stops them together."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from refusals import Refusal

GRACE_SECONDS = 10
# A process that dies sooner than this would only die again if it were started at once.
SHORTEST_LIFE_SECONDS = 10

logger = logging.getLogger(__name__)


@dataclass
class Child:
    name: str
    module: list[str]
    sockets: list[int] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    process: subprocess.Popen[bytes] = field(init=False)
    started_at: float = field(init=False)
    starts: int = field(init=False, default=0)

    def start(self) -> None:
        # -P keeps a user's own training.py from shadowing the package. In a group of its own,
        # the child hears of Ctrl-C only from us, and can be ended along with its children.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "chainmark.parent_watch", *self.module],
            stdin=subprocess.PIPE,
            env=os.environ | self.environment,
            pass_fds=self.sockets,
            start_new_session=True,
        )
        self.started_at = time.monotonic()
        self.starts += 1

    def kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def web_server(listener: socket.socket, environment: dict[str, str]) -> Child:
    processes = min(os.cpu_count() or 1, 4)
    options = (
        f"--bind fd://{listener.fileno()} --workers {processes} --threads 4 "
        "--graceful-timeout 5 --no-control-socket --log-level warning"
    )
    # The folder under the name that `parent_watch` gives it, and not that of a link in $PWD.
    gunicorn = ["gunicorn", "chainmark.wsgi", "--chdir", str(Path.cwd())]
    return Child("web server", [*gunicorn, *options.split()], [listener.fileno()], environment)


def worker(queue: str) -> Child:
    # A task only hands chunks to the worker's lanes, so one thread is enough.
    options = (
        f"--queues {queue} --hostname {queue}-{os.getpid()}@%h --pool threads --concurrency 1 "
        "--without-gossip --without-mingle --without-heartbeat --loglevel warning"
    )
    celery = ["celery", "--quiet", "--app", "chainmark.celery", "worker"]
    return Child(f"{queue} worker", [*celery, *options.split()])


def supervise(children: list[Child], once_started: Callable[[], object] | None = None) -> None:
    """Keep the children running until this process is told to stop."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    for child in children:
        child.start()
    try:
        if once_started:
            threading.Thread(target=once_started, daemon=True).start()
        while not stop.wait(0.5):
            for child in children:
                _revive(child)
    finally:
        _end(children)


def _revive(child: Child) -> None:
    status = child.process.poll()
    if status is None:
        return
    if status >= 0 and time.monotonic() - child.started_at < SHORTEST_LIFE_SECONDS:
        if child.starts == 1:
            raise Refusal(f"The {child.name} could not start. Its own message is above.")
        # It has run before, so what stops it now may pass, as a full disk does.
        return
    # Unlike `print`, this does not raise when the log is on a full disk.
    logger.warning("The %s ended with status %s; starting it again.", child.name, status)
    child.kill_group()
    child.start()


def _end(children: list[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(deadline - time.monotonic())
        child.kill_group()
