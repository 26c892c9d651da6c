import json

import pytest
from datasets import ClassLabel, Dataset, Features, List, Value

from chainmark_client import to_dataset
from chainmark_client.dataset import rows_of
from chainmark_client.rows import to_json


def test_a_field_that_is_empty_in_the_first_rows_keeps_its_later_values(tmp_path):
    empty = {"id": None, "chain": None, "annotations": [], "when": None}
    full = {
        "id": 9007199254740993,
        "chain": {"steps": ["007", "a\u2028b"], "answer": None, "cut_off": False},
        "annotations": [{"errors": []}, {"errors": [{"steps": [0, 2]}]}, {"errors": None}],
        "when": "2023-01-02",
    }
    rows = [empty] * 1_500 + [full]
    dataset = to_dataset(rows)
    assert dataset.to_list() == rows
    assert dataset.to_parquet(tmp_path / "rows.parquet")


@pytest.mark.parametrize(
    "values",
    [[7, "7"], [True, 1], [0.5, 9007199254740993], [2**63, 1], [{}, {}], [[1], {"a": 1}]],
)
def test_a_field_that_no_type_holds_exactly_is_json_text(values):
    dataset = to_dataset({"outer": [{"inner": value, "kept": 1}]} for value in values)
    assert dataset.to_list() == [{"outer": [{"inner": json.dumps(v), "kept": 1}]} for v in values]


def test_rows_may_have_other_keys_than_the_first_or_be_none_at_all():
    rows = [{"score": 1, "metadata": {"a": 1}}, {"score": 0.5, "late": "x"}]
    assert to_dataset(rows).to_dict() == {
        "score": [1, 0.5],
        "metadata": ['{"a": 1}', None],
        "late": [None, "x"],
    }
    assert len(to_dataset([])) == 0


@pytest.mark.parametrize(
    "view",
    [
        lambda dataset: dataset,
        lambda dataset: dataset.with_format("numpy"),
        lambda dataset: dataset.with_format("pandas"),
        lambda dataset: dataset.to_iterable_dataset(),
    ],
)
def test_a_dataset_gives_its_values_whatever_its_format(view):
    verdict = ClassLabel(names=["good", "bad"])
    features = Features(
        id=Value("int64"), share=Value("float32"), chain={"verdicts": List(verdict)}
    )
    columns = {
        "id": [9007199254740993, None],
        "share": [0.1, None],
        "chain": [{"verdicts": [1, 0, -1]}, {"verdicts": None}],
    }
    rows = rows_of(view(Dataset.from_dict(columns, features)))
    assert json.loads(to_json(list(rows))) == [
        {"id": 9007199254740993, "share": 0.1, "chain": {"verdicts": ["bad", "good", None]}},
        {"id": None, "share": None, "chain": {"verdicts": None}},
    ]


def test_a_dataset_s_transform_is_applied():
    dataset = Dataset.from_dict({"title": ["why?"]})
    asked = dataset.with_transform(lambda batch: {"question": [t.title() for t in batch["title"]]})
    assert list(rows_of(asked)) == [{"question": "Why?"}]
