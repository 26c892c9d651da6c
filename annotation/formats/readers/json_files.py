"""JSON Lines, and JSON documents that hold a list of rows. Both are streamed."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from decimal import Decimal
from itertools import chain
from typing import Any

import ijson

from annotation.formats.readers import limits
from annotation.formats.readers.json_frames import Frame
from annotation.formats.readers.rows import Fault, Row, Values
from annotation.formats.readers.tables import HeaderScore
from refusals import Refusal

# The keys under which a document may keep its rows.
_LISTS = {"examples", "data", "questions", "rows", "items", "records"}
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

_TEXT = r'"(?>[^"\\]++|\\.)*+"'
_WHOLE_TOKENS = re.compile(rf'(?>{_TEXT}|[^",\s]*+[,\s]|[^",\s]++(?="))*+')
_TEXT_OR_CONSTANT = re.compile(rf"{_TEXT}|NaN|-?Infinity")
_CONSTANTS = {"NaN": "null", "Infinity": '"Infinity"', "-Infinity": '"-Infinity"'}

Pieces = Iterable[tuple[int, str]]
Events = Iterator[tuple[int, str, Any]]

# pandas writes NaN for an empty cell.
_decode = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else name).decode


def is_json_lines(opening: str, *, is_named_so: bool) -> bool:
    """Tell from a file's first lines whether each is an object, even if one of them is broken."""
    first, *others = opening.strip().splitlines() or [""]
    opens_a_document = first.startswith("[") or first.rstrip().endswith(("[", "{"))
    has_second_row = any(line.lstrip().startswith('{"') for line in others[:3])
    return not opens_a_document and (is_named_so or has_second_row)


def json_lines_rows(lines: Iterable[str]) -> Iterator[Row | Fault]:
    for number, line in enumerate(lines, start=1):
        if line.isspace():
            continue
        place = f"Line {number}"
        try:
            value = _decode(line.lstrip("\ufeff").rstrip())
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
            yield Fault(place, "", f"this is not valid JSON. {cause}.")
        except ValueError:
            yield Fault(place, "", "a number has too many digits. Put it in quotes.")
        except RecursionError:
            raise limits.too_deep(place) from None
        else:
            brackets = line.count("[") + line.count("{")
            if brackets > limits.DEEPEST_NESTING and _depth(value) > limits.DEEPEST_NESTING:
                raise limits.too_deep(place)
            yield _row(place, value)


def document_rows(pieces: Pieces, score: HeaderScore) -> Iterator[Row | Fault]:
    """Yield the items of a document's list. An object without one is a table, or a row itself."""
    events = _events(_without_constants(pieces))
    for line, event, _ in events:
        if event == "start_array":
            yield from _items(events)
        elif event == "start_map":
            with closing(Frame()) as frame:
                yield from _rows_of_object(f"Line {line}", events, frame, score)
        else:
            yield _row(f"Line {line}", None)


def _rows_of_object(
    place: str, events: Events, frame: Frame, score: HeaderScore
) -> Iterator[Row | Fault]:
    values: Values = {}
    columns, has_list = None, False
    for _, event, key in events:
        if event == "end_map":
            break
        _, event, value = next(events)
        if not event.startswith("start_"):
            values[key] = _built(place, event, value, events)
            continue
        first = next(events)
        members = chain([first], events)
        is_list = event == "start_array"
        holds_rows = first[1] in ("start_map", "end_array") or (
            first[1] == "start_array" and columns
        )
        if is_list and holds_rows and key.lower() in _LISTS and "question" not in values:
            has_list = True
            yield from _items(members, columns)
        elif is_list and key == "columns":  # pandas' orientation "split" names them first.
            values[key] = _built(place, event, value, members)
            columns = list(map(str, values[key]))
        else:
            frame.add(key, _members(place, members, is_list=is_list), is_list=is_list)
    if not has_list:
        yield from frame.rows(place, values, score)


def _members(place: str, events: Events, *, is_list: bool) -> Iterator[tuple[str, Any]]:
    for index, (_, event, value) in enumerate(events):
        if event.startswith("end_"):
            return
        name = str(index) if is_list else value
        if not is_list:
            _, event, value = next(events)
        yield name, _built(place, event, value, events)


def _items(events: Events, columns: list[str] | None = None) -> Iterator[Row | Fault]:
    for number, (line, event, value) in enumerate(events, start=1):
        if event == "end_array":
            return
        # A document may be all on one line.
        place = f"Line {line} (item {number})"
        item = _built(place, event, value, events)
        if columns and isinstance(item, list) and len(item) == len(columns):
            item = dict(zip(columns, item, strict=True))
        yield _row(place, item)


def _built(place: str, event: str, value: Any, events: Events) -> Any:
    """Build the value that starts with this event."""
    builder, depth, size = ijson.ObjectBuilder(), 0, 0
    while True:
        builder.event(event, float(value) if isinstance(value, Decimal) else value)
        depth += _DEPTH_CHANGE.get(event, 0)
        size += len(value) + 2 if isinstance(value, str) else 2
        if depth > limits.DEEPEST_NESTING:
            raise limits.too_deep(place)
        if size > limits.LONGEST_ROW:
            raise limits.too_long(place)
        if depth == 0:
            return builder.value
        _, event, value = next(events)


def _without_constants(pieces: Pieces) -> Pieces:
    """Python writes NaN and Infinity, which are not JSON. In a text they are only words."""
    line, held = 0, ""
    for line, piece in pieces:
        text = held + piece
        # A piece of a long line may end inside a text or a constant.
        whole = len(text) if text.endswith("\n") else _WHOLE_TOKENS.match(text).end()  # type: ignore[union-attr]
        text, held = text[:whole], text[whole:]
        if len(held) > limits.LONGEST_ROW:
            raise limits.too_long(f"Line {line}")
        yield line, _as_json(text)
    yield line, _as_json(held)


def _as_json(text: str) -> str:
    if "NaN" not in text and "Infinity" not in text:
        return text
    return _TEXT_OR_CONSTANT.sub(lambda found: _CONSTANTS.get(found[0], found[0]), text)


def _events(pieces: Pieces) -> Events:
    """Feed the parser a line at a time, which is the only way to learn where an event is."""
    found = ijson.sendable_list()
    parser = ijson.basic_parse_coro(found, multiple_values=True)
    line = pending = 0
    try:
        for line, piece in pieces:
            if not piece:  # To the parser, it would be the end of the file.
                continue
            parser.send(piece.encode())
            pending = 0 if found else pending + len(piece)
            if pending > limits.LONGEST_ROW:
                raise limits.too_long(f"Line {line}")
            yield from ((line, event, value) for event, value in found)
            found.clear()
        parser.close()
        yield from ((line, event, value) for event, value in found)
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        cause = str(error).partition("\n")[0].rpartition("error: ")[2].rstrip(".")
        cause = cause.replace("premature EOF", "the file ends too early")
        raise Refusal(f"Line {line}: this is not valid JSON ({cause}).") from None


def _row(place: str, value: object) -> Row | Fault:
    if isinstance(value, dict):
        return Row(place, value)
    return Fault(place, "", 'a row must be an object, such as {"question": "…"}.')


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while nested := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    return depth
