"""A list or an object that a program printed into a cell: as JSON, by Python, or by NumPy."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

_TOKEN = re.compile(
    r"""
    \s* (?: (?P<value> '(?>[^'\\\n]|\\.)*+' | "(?>[^"\\\n]|\\.)*+"
                     | [-+]? (?:\d+\.?\d*|\.\d+) (?:[eE][-+]?\d+)? | True | False | None | nan )
          | (?P<dtype> ,\s* dtype= [^)]* )
          | (?P<opens> [\[{(] | (?: array | list | np\.\w+ ) \( )
          | (?P<closes> [\]})] )
          | (?P<mark> [,:] ) )
    """,
    re.VERBOSE,
)
_OPENS_A_LIST_OF_TEXTS = re.compile(r"""\[\s*['"]""")
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


class BadValue(ValueError):
    """A cell cannot be read as what its field holds. The message is a fault's cause."""


def structured(value: Any) -> Any:
    """Return the list or object that a text spells out. Any other value is returned as it is."""
    if not (isinstance(value, str) and value[:1] + value[-1:] in ("[]", "{}")):
        return value
    with suppress(*_UNREADABLE):
        return json.loads(value, parse_constant=lambda name: None if name == "NaN" else name)
    with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
        # Through JSON, since Python can also spell sets, tuples and keys that are no text.
        return json.loads(json.dumps(ast.literal_eval(_as_python(value))))
    if _OPENS_A_LIST_OF_TEXTS.match(value):
        raise BadValue(
            "this looks like a printed list, but cannot be read as one. If it has “...” in place "
            "of some items, save the table again as Parquet or JSON."
        )
    return value


def _as_python(text: str) -> str:
    """NumPy prints no commas, and Python would join ['a' 'b'] into one item."""
    parts, position, has_ended = [], 0, False
    while position < len(text):
        if (token := _TOKEN.match(text, position)) is None:
            raise ValueError(text)
        position, kind = token.end(), token.lastgroup
        if kind == "dtype":
            continue
        if has_ended and kind in ("value", "opens"):
            if not token[0][0].isspace():
                raise ValueError(text)
            parts.append(",")
        said = token[0].strip()
        parts.append(said[-1] if kind == "opens" else "None" if said == "nan" else said)
        has_ended = kind in ("value", "closes")
    return "".join(parts)
