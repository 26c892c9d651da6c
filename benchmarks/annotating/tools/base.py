"""What the parts ask of each tool."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from random import Random

import psutil
from playwright.sync_api import Page

from benchmarks.annotating.client import Client
from benchmarks.annotating.work import Work, check_stored, work_on


class Tool(ABC):
    name: str
    # In a browser: the address of the work, the element with the question, and the key to go on.
    page: str
    question_selector: str
    key: str

    def __init__(self, port: int, pid: int) -> None:
        self.port, self.process = port, psutil.Process(pid)
        self.acknowledged: list[Work] = []
        self.unsure: list[Work] = []
        self._numbers = count()

    def newcomer(self) -> "Person":
        """Someone who is signed in and has no chain yet."""
        return self.sign_in(f"person-{next(self._numbers)}")

    @contextmanager
    def submitting(self, work: Work) -> Iterator[None]:
        try:
            yield
        except Exception:
            self.unsure.append(work)
            raise
        self.acknowledged.append(work)

    def check(self) -> None:
        check_stored(self.name, self.stored(), self.acknowledged, self.unsure)

    @abstractmethod
    def sign_in(self, name: str) -> "Person": ...

    @abstractmethod
    def enter(self, page: Page, work: Work) -> None:
        """Fill the page in, so that only the key is left to press."""

    @abstractmethod
    def stored(self) -> list[Work]: ...

    @abstractmethod
    def web_processes(self) -> list[psutil.Process]: ...


class Person(ABC):
    """Makes the requests that a tool's own page makes."""

    question: str
    steps: Sequence[str]

    def __init__(self, tool: Tool, name: str, client: Client) -> None:
        self.tool, self.name, self.client, self.chance = tool, name, client, Random(name)

    def think(self) -> Work:
        return work_on(self.question, self.steps, person=self.name, chance=self.chance)

    def cycle(self, work: Work | None = None) -> float:
        """Return the seconds from sending a submit to having read the next chain."""
        work = work or self.think()
        started = time.perf_counter()
        with self.tool.submitting(work):
            self.submit_and_go_on(work)
        return time.perf_counter() - started

    def warm_up(self, cycles: int) -> None:
        self.open()
        for _ in range(cycles):
            self.cycle()

    @abstractmethod
    def open(self) -> None:
        """Get a first chain."""

    @abstractmethod
    def submit_and_go_on(self, work: Work) -> None: ...
