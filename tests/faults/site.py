"""The site under drill: the real commands, with their servers and volumes."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg2

from tests.faults.servers import PostgreSQL, Redis
from tests.faults.volume import small_volume
from tests.processes import Running, eventually, has_ended


class Site:
    """On PostgreSQL and Redis, or on SQLite and the embedded broker. `stack` ends it."""

    def __init__(self, stack, folder, *, database, people, chains, megabytes):
        self.home = stack.enter_context(small_volume(folder / "home", megabytes=megabytes))
        self.postgres = self.redis = None
        if database == "postgresql":
            self.data = stack.enter_context(small_volume(folder / "data", megabytes=megabytes))
            self.postgres = stack.enter_context(PostgreSQL(self.data.path, folder / "postgres.log"))
            self.redis = stack.enter_context(Redis(folder, folder / "redis.log"))
        own = dict.fromkeys(("CHAINMARK_URL", "CHAINMARK_STORAGE_URL", "EMAIL_URL"), "") | {
            "CHAINMARK_HOME": str(self.home.path),
            "CHAINMARK_API_RATE": "100000",
            "DATABASE_URL": self.postgres.url if self.postgres else "",
            "REDIS_URL": self.redis.url if self.redis else "",
            "DJANGO_SETTINGS_MODULE": "chainmark.settings",
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }
        seeding = [sys.executable, "-m", "tests.faults.seeding", str(people), str(chains)]
        self.keys = json.loads(subprocess.check_output(seeding, env=os.environ | own))

        def run(command):
            return stack.enter_context(Running(*command.split(), folder=folder, environment=own))

        self.web = run("start --no-browser --no-workers --port=0")
        self.worker = run("worker --queues=cpu")
        self.url = self.web.printed(r"Chainmark is at (\S+) ")

    def wait_for(self, condition):
        """Like `eventually`, but neither command may give up meanwhile."""
        return self.web.wait_for(lambda: self.worker.wait_for(lambda: [condition()])[0])

    def supervised(self, command):
        """The gunicorn or the Celery that a command has started."""
        return eventually(lambda: _children(psutil.Process(command.process.pid)))[0]

    def web_processes(self):
        return eventually(lambda: _children(self.supervised(self.web)))

    def job_process(self):
        # Its sibling is multiprocessing's resource tracker.
        return eventually(lambda: _children(self.supervised(self.worker), "spawn_main"))[0]

    def sql(self, statement):
        """Go straight to the database, so that the checks rest on none of Chainmark's code."""
        if self.postgres:
            connection = psycopg2.connect(self.postgres.url)
        else:
            connection = sqlite3.connect(self.home.path / "chainmark.sqlite3", timeout=60)
        with closing(connection), connection, closing(connection.cursor()) as cursor:
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []


def _children(parent, sign=""):
    with suppress(psutil.NoSuchProcess):
        living = [child for child in parent.children() if not has_ended(child)]
        return [child for child in living if sign in " ".join(child.cmdline())]
