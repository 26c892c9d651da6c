"""Chainmark as `chainmark start` serves it, with its workers."""

import html
import json
import os
import re
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import psycopg2
from playwright.sync_api import Page

from benchmarks.annotating.client import Client, Failed
from benchmarks.annotating.pooler import pooled
from benchmarks.annotating.tools.base import Person, Tool
from benchmarks.annotating.work import Work
from benchmarks.servers import free_port, new_database, run, serving

ROOT = Path(__file__).parents[3]
COMMAND = [sys.executable, "-P", "-m", "chainmark"]
STORED = """
    SELECT person.username, question.text, CAST(revision.data AS text)
    FROM annotation_revision revision
    JOIN accounts_user person ON person.id = revision.author_id
    JOIN annotation_annotation annotation ON annotation.id = revision.annotation_id
    JOIN annotation_chain chain ON chain.id = annotation.chain_id
    JOIN annotation_question question ON question.id = chain.question_id
    WHERE revision.id > {}
"""


class Home:
    """A home and a database of the benchmark's own, whatever the environment names."""

    def __init__(self, folder: Path, database: str) -> None:
        self.folder, self.database = folder, database
        of_a_real_site = ("CHAINMARK_", "REDIS_URL", "EMAIL_URL")
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(of_a_real_site)
        } | {"CHAINMARK_HOME": str(folder), "DATABASE_URL": database}

    def query(self, sql: str) -> list[Any]:
        """On a connection of its own, which sees only what has been committed."""
        file = self.folder / "chainmark.sqlite3"
        connection = psycopg2.connect(self.database) if self.database else sqlite3.connect(file)
        with closing(connection):
            cursor = connection.cursor()
            cursor.execute(sql)
            return list(cursor.fetchall())


class Chainmark(Tool):
    name = "Chainmark"
    page, question_selector, key = "/p/timed/annotate/", "#question", "Control+Enter"

    def __init__(self, port: int, pid: int, home: Home, sessions: dict[str, str]) -> None:
        super().__init__(port, pid)
        self.home, self.sessions = home, sessions
        self.database = "PostgreSQL" if home.database else "SQLite"
        [(self.last_seeded,)] = home.query("SELECT COALESCE(MAX(id), 0) FROM annotation_revision")

    def sign_in(self, name: str) -> "Annotator":
        return Annotator(self, name, Client(self.port, {"chainmark_session": self.sessions[name]}))

    def enter(self, page: Page, work: Work) -> None:
        answer, _, steps = work.correction.partition("\n")
        page.fill("#subquestions", work.subquestions)
        page.click(f'.step[data-step="{work.step}"] > label')
        page.click(f'#types [data-type="{work.type}"]')
        page.fill(".mark textarea", work.description)
        page.fill(".current .edit textarea", steps.rpartition("\n")[2])
        page.click(".current [data-edit=drop]")
        page.click(f'label:has([name=answer][value="{answer}"])')

    def stored(self) -> list[Work]:
        found = []
        for person, question, data in self.home.query(STORED.format(self.last_seeded)):
            content = json.loads(data)
            (error,), correction = content["errors"], content["correction"]
            found.append(
                Work(
                    person,
                    question,
                    subquestions="\n".join(content["subquestions"]),
                    type=error["type"],
                    step=error["steps"][0],
                    description=error["description"],
                    correction="\n".join([correction["answer"], *correction["steps"]]),
                )
            )
        return found

    def web_processes(self) -> list[psutil.Process]:
        (master,) = [each for each in self.process.children() if "gunicorn" in each.cmdline()]
        return master.children()


@dataclass
class Screen:
    """What the editor's script reads from a chain's HTML."""

    question: str
    steps: list[str]
    key: str
    address: str
    version: int

    @classmethod
    def read(cls, page: str) -> "Screen":
        state = re.search(r'data-state="([^"]*)"', page)
        question = re.search(r'id="question"[^>]*>([^<]*)', page)
        if not (state and question):
            raise Failed(f"Chainmark showed no chain: {page[:500]}")
        draft = json.loads(html.unescape(state[1]))
        named = {name: draft[name] for name in ("key", "address", "version")}
        return cls(html.unescape(question[1]), draft["original"]["steps"], **named)


class Annotator(Person):
    """Like the page, it holds a reserved chain, and a submit's reply brings the one after that.

    Unlike the page, it waits for that reply before it goes on.
    """

    reserved: Screen | None

    def open(self) -> None:
        self._show(Screen.read(self.client.get(self.tool.page)))
        self._reserve()

    def submit_and_go_on(self, work: Work) -> None:
        form = self._save(work) | ({"showing": self.reserved.key} if self.reserved else {})
        screen = Screen.read(self._post("submit/", form, {"HX-Request": "true"}))
        if self.reserved and "Chainmark-Reserved" in self.client.last_headers:
            self._show(self.reserved)
            self.reserved = screen
        else:
            self._show(screen)
            self._reserve()

    def autosave(self, work: Work) -> float:
        """Return the seconds that it takes."""
        started = time.perf_counter()
        self._post("save/", self._save(work), {})
        self.shown.version += 1
        return time.perf_counter() - started

    def _show(self, screen: Screen) -> None:
        self.shown, self.question, self.steps = screen, screen.question, screen.steps

    def _reserve(self) -> None:
        reply = self._post("reserve/", {}, {})
        self.reserved = Screen.read(reply) if reply else None

    def _save(self, work: Work) -> dict[str, str]:
        answer, *steps = work.correction.split("\n")
        content = {
            "subquestions": work.subquestions.split("\n"),
            "errors": [{"type": work.type, "steps": [work.step], "description": work.description}],
            "correction": {"answer": answer, "steps": steps},
            "editor": {"origins": list(range(1, len(steps) + 1)), "hidden": [], "unmarked": []},
        }
        base = self.shown.version
        save = {"work": content, "tab": self.name, "base": base, "version": base + 1}
        return {"save": json.dumps(save | {"active_ms": 60_000})}

    def _post(self, route: str, form: dict[str, str], headers: dict[str, str]) -> str:
        headers["X-CSRFToken"] = self.client.cookies["chainmark_csrf"]
        headers["HX-Current-URL"] = self.client.origin + self.shown.address
        return self.client.post_form(self.shown.address + route, form, headers)


@contextmanager
def chainmark(
    server: str,
    *,
    chains: int,
    people: int,
    annotated: int = 0,
    copies: int = 1,
    is_pooled: bool = False,
) -> Iterator[Chainmark]:
    """With `copies`, the site holds each of its chains and annotations so many times."""
    with TemporaryDirectory() as folder, new_database(server) as database:
        home, port = Home(Path(folder), database), free_port()
        seed = [sys.executable, "-m", "benchmarks.annotating.seeding"]
        sizes = map(str, [chains, people, annotated, copies])
        sessions = json.loads(run([*seed, *sizes], home.environment, ROOT))
        start = [*COMMAND, "start", "--no-browser", "--port", str(port)]
        with (
            pooled(database) if is_pooled else nullcontext(database) as url,
            serving(start, home.environment | {"DATABASE_URL": url}, home.folder, port) as pid,
        ):
            tool = Chainmark(port, pid, home, sessions)
            yield tool
            tool.check()
