import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pytest

from chainmark.sqlite import FairConnection


@pytest.fixture
def connect(tmp_path):
    def opened(timeout=60):
        path = tmp_path / "db"
        return closing(
            sqlite3.connect(path, timeout=timeout, isolation_level=None, factory=FairConnection)
        )

    with opened() as first:
        first.executescript("PRAGMA journal_mode=WAL; CREATE TABLE turns (who)")
    return opened


def test_a_busy_writer_cannot_keep_the_lock_from_one_who_waits(connect):
    def write(who):
        with connect() as connection:
            cursor = connection.cursor()
            for _ in range(20):
                cursor.execute("BEGIN IMMEDIATE")
                cursor.execute("INSERT INTO turns VALUES (?)", [who])
                time.sleep(0.01)
                connection.commit()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, "abc"))
    with connect() as connection:
        turns = "".join(who for (who,) in connection.execute("SELECT who FROM turns"))
    assert sorted(turns) == sorted(20 * "abc")
    # With SQLite's own wait, each would finish before the next began.
    assert sum(one != other for one, other in pairwise(turns)) > 20


@pytest.mark.parametrize("sql", ["BEGIN IMMEDIATE", "\n  INSERT INTO turns VALUES ('a')"])
def test_a_wait_ends_at_the_time_out_and_leaves_the_line_free(connect, sql):
    with connect() as holder, connect(timeout=0.02) as waiter:
        holder.cursor().execute("BEGIN IMMEDIATE")
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            waiter.cursor().execute(sql)
        assert waiter.cursor().execute("PRAGMA busy_timeout").fetchall() == [(20,)]
        holder.rollback()
        waiter.cursor().execute(sql)


def test_other_errors_are_raised_at_once(connect):
    with connect() as connection, pytest.raises(sqlite3.OperationalError, match="no such table"):
        connection.cursor().execute("DELETE FROM nothing_here")
