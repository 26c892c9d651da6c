from datetime import date
from decimal import Decimal
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmark_client.rows import read_rows, to_json, write_rows


@given(st.lists(st.fixed_dictionaries({"text": st.text(), "id": st.integers()}), min_size=1))
def test_each_row_is_one_line_and_comes_back_the_same(rows):
    rows = [row | {"ends": "\x85\u2028\u2029\x1c\r\n"} for row in rows]
    write_rows(rows, file := BytesIO())
    assert len(file.getvalue().decode().splitlines()) == len(rows)
    assert read_rows(BytesIO(file.getvalue())) == rows


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (np.int64(9007199254740993), "9007199254740993"),
        (np.uint64(2**64 - 1), "18446744073709551615"),
        (np.array([[0.1, np.nan]], dtype="float32"), "[[0.1, NaN]]"),
        (np.array(["007", None], dtype=object), '["007", null]'),
        ([np.bool_(True), np.str_("007"), np.array(3)], '[true, "007", 3]'),
        ([pd.NA, pd.NaT, np.datetime64("NaT"), Decimal("NaN")], "[null, null, null, null]"),
        (np.datetime64("2023-01-02T03:04:05", "ns"), '"2023-01-02T03:04:05.000000000"'),
        ([date(2023, 1, 2), Decimal("0.10")], '["2023-01-02", "0.10"]'),
        ("half \ud83d", '"half \\ud83d"'),
    ],
)
def test_other_libraries_values_become_json(value, written):
    assert to_json(value).decode() == written


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ([], "no rows"),
        ([{}, {"question": "Why?", "image": {"data": b"\x89"}}], "Row 2, 'image': .* bytes"),
        ({"question": ["Why?"]}, "Row 1 is of type str"),
        (pd.DataFrame({"question": ["Why?"]}), "to_dict"),
    ],
)
def test_what_cannot_be_sent_is_named(rows, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        write_rows(rows, BytesIO())
