"""A PostgreSQL and a Redis of the drill's own, on loopback, to be killed and started again."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg2
import redis

from tests.faults.volume import Unavailable
from tests.processes import eventually, free_ports, kill_family


class Server:
    process = None

    def __init__(self, folder, log):
        self.folder, self.log, [self.port] = folder, log, free_ports(1)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Return once it answers. As a service manager would, start it whenever it has ended."""

        def is_up():
            if self.process is None or self.process.poll() is not None:
                self.process = self._launch()
            return self._answers()

        eventually(is_up)

    def kill(self):
        if self.process.poll() is None:
            kill_family(psutil.Process(self.process.pid))
        self.process.wait()

    stop = kill

    def _spawn(self, *command, **options):
        with self.log.open("a") as log:
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **options)


class Redis(Server):
    """It saves nothing, so a kill loses every message."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def _launch(self):
        if not shutil.which("redis-server"):
            raise Unavailable("Redis is not installed.")
        return self._spawn(*f"redis-server --bind 127.0.0.1 --port {self.port} --save".split(), "")

    def _answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.ping()


class PostgreSQL(Server):
    # Durable, as by default. The others keep all of its files inside its folder.
    SETTINGS = (
        "fsync=on",
        "synchronous_commit=on",
        "listen_addresses=127.0.0.1",
        "unix_socket_directories=",
        "dynamic_shared_memory_type=mmap",
    )

    @property
    def url(self):
        return f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def stop(self):
        # Unlike a kill, this gives its shared memory back.
        if self.process.poll() is None:
            self._run("pg_ctl", "stop", "--mode=immediate").wait()
        self.kill()

    def _launch(self):
        if not (self.folder / "data").exists():
            # With small segments the log soon needs a new one, which a full disk refuses.
            options = "--auth=trust --username=postgres --locale=C.UTF-8 --wal-segsize=1"
            assert self._run("initdb", *options.split()).wait() == 0, self.log.read_text()
        return self._run("postgres", f"--port={self.port}", *(f"--{s}" for s in self.SETTINGS))

    def _run(self, program, *arguments):
        # Debian keeps the server's programs off PATH.
        path = max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"), default=None)
        if not (path := path or shutil.which(program)):
            raise Unavailable("PostgreSQL is not installed.")
        # It refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        return self._spawn(path, *arguments, user=user, env=os.environ | {"PGDATA": "data"})

    def _answers(self):
        with suppress(psycopg2.OperationalError):
            psycopg2.connect(self.url).close()
            return True
