"""Rows to and from the `datasets` library, which is optional and slow to import."""

import json
import sys
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from datasets import Dataset

# Their keys differ from file to file. Always JSON text, as in the `huggingface` export.
_FREE_FORM = {"metadata", "settings"}


def require_datasets() -> None:
    if find_spec("datasets") is None:
        raise ImportError("A Dataset needs the datasets library. Run: pip install datasets")


def to_dataset(rows: Iterable[Mapping[str, Any]]) -> "Dataset":
    """Make a `datasets.Dataset` of rows that the site returned, with types that fit every row.

    A key that a row lacks is None there. A field that no one type holds exactly is JSON text.
    """
    require_datasets()
    import pyarrow as pa
    from datasets import Dataset

    fields = _fields(list(rows))
    columns = {key: pa.array(values, kind) for key, (kind, values) in fields.items()}
    return Dataset(pa.table(columns))


def _fields(objects: list[Any]) -> dict[str, tuple[Any, list[Any]]]:
    keys = {key: None for each in objects for key in each or ()}
    return {
        key: (_as_text if key in _FREE_FORM else _typed)([(o or {}).get(key) for o in objects])
        for key in keys
    }


def _typed(values: list[Any]) -> tuple[Any, list[Any]]:
    """Return Arrow's type for all the values of one field, and the values as it will hold them."""
    import pyarrow as pa

    given = [value for value in values if value is not None]
    kinds = {type(value) for value in given}
    largest = max((abs(value) for value in given if type(value) is int), default=0)
    if not kinds:
        return pa.null(), values
    if kinds == {str}:
        return pa.string(), values
    if kinds == {bool}:
        return pa.bool_(), values
    if kinds == {int} and largest < 2**63:
        return pa.int64(), values
    if kinds <= {int, float} and largest <= 2**53:
        return pa.float64(), values
    if kinds == {list}:
        item_type, items = _typed([item for value in given for item in value])
        rest = iter(items)
        return pa.list_(item_type), [value and [next(rest) for _ in value] for value in values]
    # Parquet cannot store an object that has no fields.
    if kinds == {dict} and (fields := _fields(values)):
        objects = [
            None if value is None else {key: held[index] for key, (_, held) in fields.items()}
            for index, value in enumerate(values)
        ]
        return pa.struct({key: kind for key, (kind, _) in fields.items()}), objects
    return _as_text(values)


def _as_text(values: list[Any]) -> tuple[Any, list[Any]]:
    import pyarrow as pa

    return pa.string(), [None if v is None else json.dumps(v, ensure_ascii=False) for v in values]


def rows_of(source: Any) -> Any:
    """Give a data set's rows with each class by its name. Other rows pass as they are."""
    datasets = sys.modules.get("datasets")
    if not (datasets and isinstance(source, datasets.Dataset | datasets.IterableDataset)):
        return source
    features = source.features
    if isinstance(source, datasets.Dataset) and source.format["type"] == "custom":
        # A transform's rows are what its owner means, and the features do not describe them.
        return source
    # NumPy's format turns integers beside a null into floats, which changes large ids.
    return (_decoded(row, features) for row in source.with_format(None))


def _decoded(value: Any, feature: Any) -> Any:
    import numpy
    from datasets import ClassLabel, Value

    match value:
        case int() if isinstance(feature, ClassLabel):
            return None if value == -1 else feature.int2str(value)
        case float() if isinstance(feature, Value) and feature.dtype in ("float16", "float32"):
            return numpy.dtype(feature.dtype).type(value)
        case dict() if isinstance(feature, dict):
            return {key: _decoded(inner, feature.get(key)) for key, inner in value.items()}
        case list() if hasattr(feature, "feature"):
            return [_decoded(item, feature.feature) for item in value]
    return value
