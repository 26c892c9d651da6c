"""Python's values to JSON, and rows to and from JSON Lines."""

import json
import sys
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import IO, Any
from uuid import UUID

Row = dict[str, Any]
Rows = list[Row]


def to_json(value: object) -> bytes:
    """NaN and half characters are passed on, for the site to read as empty or to refuse."""
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    # JSON allows these unescaped, but some readers end a line at them.
    for end in "\x85\u2028\u2029":
        text = text.replace(end, f"\\u{ord(end):04x}")
    return text.encode(errors="backslashreplace")


def write_rows(rows: Iterable[Mapping[str, Any]], file: IO[bytes]) -> None:
    """Write a line for each row, so that the site's "Line 3" is the third row."""
    number = 0
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, Mapping):
            raise TypeError(
                f"Row {number} is of type {type(row).__name__}, and must be a dict. Give a list of "
                'dicts, one split of a data set, or a data frame\'s to_dict("records").'
            )
        try:
            file.write(to_json(row) + b"\n")
        except TypeError as error:
            raise TypeError(f"Row {number}, {_faulty_column(row)!r}: {error}") from None
    if not number:
        raise ValueError("There are no rows to import.")


def read_rows(file: IO[bytes]) -> Rows:
    return [json.loads(line) for line in file]


def _faulty_column(row: Mapping[str, Any]) -> str | None:
    for column, value in row.items():
        try:
            to_json({column: value})
        except TypeError:
            return column
    return None


def _plain(value: Any) -> Any:
    # A value can be NumPy's or pandas' only if the caller has loaded that library.
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if numpy and isinstance(value, numpy.ndarray):
        return list(value) if value.ndim else value[()]
    if numpy and isinstance(value, numpy.datetime64 | numpy.timedelta64):
        return None if numpy.isnat(value) else str(value)
    if numpy and isinstance(value, numpy.generic):
        # Widened directly, a float32 of 0.1 would become 0.10000000149011612.
        return float(str(value)) if isinstance(value, numpy.floating) else value.item()
    match value:
        case Mapping():
            return dict(value)
        case date() | time():
            return value.isoformat()
        case Decimal() if value.is_nan():
            return None
        case Decimal() | timedelta() | UUID():
            return str(value)
    raise TypeError(f"A value of type {type(value).__name__} cannot be sent as JSON.")
