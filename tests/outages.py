"""The errors of a database that is away or full, as Django raises them."""

import sqlite3
from contextlib import closing

import psycopg2
import pytest
from django.db import OperationalError


def _wrapped(cause):
    error = OperationalError(*cause.args)
    error.__cause__ = cause
    return error


def database_away():
    return _wrapped(psycopg2.OperationalError("server closed the connection unexpectedly"))


def database_full():
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.Error) as raised:
        database.executescript("PRAGMA max_page_count = 1; CREATE TABLE full (text)")
    return _wrapped(raised.value)


def failing_at_first(function, error=database_away, *, times=1):
    def call(*arguments, **options):
        nonlocal times
        if (times := times - 1) >= 0:
            raise error()
        return function(*arguments, **options)

    return call
