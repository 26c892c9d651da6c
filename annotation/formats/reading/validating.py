"""Making a record of a row, and saying in plain words why that cannot be done."""

from collections.abc import Iterator

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from annotation.formats.reading.rows import BadFields, Values, quoted
from annotation.formats.reading.values import as_text
from annotation.formats.records import AnnotationRecord, ChainRecord, Record

_CAUSES = {
    "missing": "this is empty or missing.",
    "string_type": "{value} is not text.",
    "string_unicode": "this holds half a character, which cannot be stored.",
    "string_too_long": "this is longer than {max_length:,} characters.",
    "string_pattern_mismatch": "{value} is no key. Use up to 50 small letters, digits, _ and -.",
    "list_type": "{value} is not a list.",
    "too_long": "this list has more than {max_length:,} items.",
    "model_type": "{value} is not an object.",
    "dict_type": "{value} is not an object.",
    "literal_error": "{value} is not {expected}.",
    "enum": "{value} is not {expected}.",
    "int_parsing": "{value} is not a whole number.",
    "greater_than_equal": "{value} is less than {ge}.",
    "timezone_aware": "{value} has no time zone. End it with Z for UTC.",
    "value_error": "this {error}.",
}


def to_record(values: Values) -> Record:
    for holder in _answer_holders(values):
        holder["answer"] = as_text(holder["answer"])
    try:
        return Record.model_validate(values)
    except ValidationError as invalid:
        errors = invalid.errors(include_url=False)
        raise BadFields({_field(error): _cause(error) for error in errors}) from None


def unknown_keys(values: Values) -> Iterator[str]:
    """Yield the keys of a chain and its annotations that the format lacks, such as a typo."""
    for name, model in (("chain", _CHAIN_KEYS), ("annotations", _ANNOTATION_KEYS)):
        for part in _objects(values.get(name)):
            yield from (f"{name}.{key}" for key in part if key not in model)


_CHAIN_KEYS = set(ChainRecord.model_fields)
_ANNOTATION_KEYS = set(AnnotationRecord.model_fields)


def _answer_holders(values: Values) -> list[Values]:
    """Find the objects whose answer JSON may give as a number, or as true or false."""
    revisions = _objects(values.get("annotations"))
    revisions += [earlier for latest in revisions for earlier in _objects(latest.get("revisions"))]
    holders = [values.get("chain"), *(revision.get("correction") for revision in revisions)]
    return [holder for holder in _objects(holders) if "answer" in holder]


def _objects(value: object) -> list[Values]:
    return [v for v in (value if isinstance(value, list) else [value]) if isinstance(v, dict)]


def _field(error: ErrorDetails) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    return path.removeprefix(".")


def _cause(error: ErrorDetails) -> str:
    value = "null" if error["input"] is None else quoted(error["input"])
    if cause := _CAUSES.get(error["type"]):
        return cause.format(value=value, **error.get("ctx", {}))
    return f"{value} {error['msg'].removeprefix('Input ').lower()}."
