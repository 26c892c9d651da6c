import pytest

from accounts.refusal import Refusal
from annotation.projects.error_types import COLOURS, RESERVED_KEYS, save_error_type
from annotation.projects.models import ErrorType
from tests import make


def add(project, name):
    return save_error_type(project, ErrorType(name=name, definition="Something is amiss."))


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Wrong unit", "wrong_unit"),
        ("Factual-error", "factual_error_2"),
        ("None", "none_2"),
        ("Any error", "any_error_2"),
        ("计算错误", "error"),
    ],
)
def test_a_key_comes_from_the_name_and_clashes_with_nothing(project, name, key):
    assert add(project, name).key == key


@pytest.mark.parametrize("name", ["FACTUAL ERROR", "No error"])
def test_a_name_in_use_is_refused(project, name):
    with pytest.raises(Refusal, match="already"):
        add(project, name)


def test_shortcuts_are_distinct_and_colours_stay_in_the_palette(project):
    assert [each.shortcut for each in project.types.values()] == ["f", "m", "i", "l"]
    for number in range(8):
        add(project, f"Miscount {number}")
    shortcuts = "".join(each.shortcut for each in project.types.values())
    assert len(project.types) == 12
    assert len(set(shortcuts + RESERVED_KEYS)) == len(shortcuts + RESERVED_KEYS)
    assert {each.colour for each in project.types.values()} == set(range(COLOURS))


def test_a_type_keeps_its_annotations_when_renamed_and_retired(project):
    annotation = make.annotation(make.chain(project))
    changed = project.types["factual_error"]
    changed.name, changed.is_retired = "Untruth", True
    save_error_type(project, changed)
    key = project.error_types.get(name="Untruth").key
    assert project.annotations.get(error_types__has=key) == annotation


def test_the_last_type_cannot_be_retired(project):
    project.error_types.exclude(key="missing_facts").update(is_retired=True)
    last = project.error_types.get(key="missing_facts")
    last.is_retired = True
    with pytest.raises(Refusal, match="at least one"):
        save_error_type(project, last)
