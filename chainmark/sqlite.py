"""A connection to SQLite whose writers take turns.

SQLite's own wait for its write lock sleeps longer after each try, up to 100 ms. So whoever has
waited longest is the least likely to be next, and under load some wait for seconds. Here the
threads of a process form a line, and the first in each line tries every millisecond. No lock is
shared between processes but SQLite's own, so one that hangs or dies holds up nobody new.
"""

import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

RETRY_SECONDS = 0.001

_TAKES_THE_LOCK = re.compile(r"\s*(BEGIN IMMEDIATE|INSERT|UPDATE|DELETE)\b")
# Not SQLITE_BUSY_SNAPSHOT, which no wait can mend.
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)
_line = threading.Lock()


class FairConnection(sqlite3.Connection):
    """For the `factory` among a database's options. `timeout` still bounds each wait."""

    def __init__(self, *args: Any, timeout: float = 5, **options: Any) -> None:
        super().__init__(*args, timeout=timeout, **options)  # type: ignore[misc]
        self._timeout = timeout

    def cursor(self, factory: Any = sqlite3.Cursor) -> Any:
        return super().cursor(_taking_turns(factory))

    def in_turn(self, statement: Callable[[], Any]) -> Any:
        """Run a statement that takes the write lock. The next in line may try once it has."""
        deadline = time.monotonic() + self._timeout
        with _first_in_line(self._timeout), self._without_waiting():
            while True:
                try:
                    return statement()
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode not in _BUSY or time.monotonic() > deadline:
                        raise
                time.sleep(RETRY_SECONDS)

    @contextmanager
    def _without_waiting(self) -> Iterator[None]:
        self.execute("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self.execute(f"PRAGMA busy_timeout = {round(1000 * self._timeout)}")


@contextmanager
def _first_in_line(timeout: float) -> Iterator[None]:
    """Whoever runs out of time gets one try, and so SQLite's own error."""
    is_first = _line.acquire(timeout=timeout)
    try:
        yield
    finally:
        if is_first:
            _line.release()


@cache
def _taking_turns(base: Any) -> Any:
    class Cursor(base):  # type: ignore[misc]
        def execute(self, sql: str, *parameters: Any) -> Any:
            statement = partial(super().execute, sql, *parameters)
            if self.connection.in_transaction or not _TAKES_THE_LOCK.match(sql):
                return statement()
            return self.connection.in_turn(statement)

    return Cursor
