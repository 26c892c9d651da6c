"""The comparisons themselves: each kind of break is found, and an addition is none."""

from copy import deepcopy

import pytest

from tests.releases import surface

ROUNDS = "/api/v1/projects/{project}/rounds/"


@pytest.fixture(scope="module")
def schema():
    return surface.openapi()


def fields(schema, name):
    return schema["components"]["schemas"][name]["properties"]


def required(schema, name):
    return schema["components"]["schemas"][name].setdefault("required", [])


def parameters(schema):
    return schema["paths"][ROUNDS]["get"]["parameters"]


@pytest.mark.parametrize(
    ("change", "is_a_break"),
    [
        (lambda it: it["paths"].pop(ROUNDS), True),
        (lambda it: it["paths"][ROUNDS].pop("post"), True),
        (lambda it: fields(it, "Round").pop("name"), True),
        (lambda it: fields(it, "Error").pop("description"), True),
        (lambda it: fields(it, "Round")["id"].update(type="string"), True),
        (lambda it: fields(it, "NewRoundRequest")["name"].update(minLength=5), True),
        (lambda it: fields(it, "MoveRequest")["state"]["enum"].pop(), True),
        (lambda it: required(it, "NewRoundRequest").append("name"), True),
        (lambda it: required(it, "Round").pop(), True),
        (lambda it: parameters(it).pop(), True),
        (lambda it: parameters(it).append({"name": "more", "required": True}), True),
        (lambda it: parameters(it).append({"name": "more"}), False),
        (lambda it: it["paths"].update({"/api/v1/more/": {}}), False),
        (lambda it: it["paths"][ROUNDS].update(put={}), False),
        (lambda it: fields(it, "Round").update(more={"type": "string"}), False),
        (lambda it: fields(it, "MoveRequest")["state"]["enum"].append("more"), False),
        (lambda it: fields(it, "Round")["name"].update(description="Other words."), False),
    ],
)
def test_routes(schema, change, is_a_break):
    change(changed := deepcopy(schema))
    assert any(surface.broken_routes(schema, changed)) is is_a_break


@pytest.mark.parametrize(
    ("change", "is_a_break"),
    [
        (lambda it: it.pop("stats"), True),
        (lambda it: it["export"].pop("--output"), True),
        (lambda it: it["export"]["--format"].update(default="csv"), True),
        (lambda it: it["export"]["--format"]["choices"].remove("csv"), True),
        (lambda it: it["export"]["--output"].update(choices=["a"]), True),
        (lambda it: it["export"].update({"--more": {"required": True}}), True),
        (lambda it: it["export"].update({"--more": {"required": False}}), False),
        (lambda it: it["export"]["--format"]["choices"].append("more"), False),
    ],
)
def test_flags(change, is_a_break):
    change(changed := surface.commands())
    assert any(surface.broken_flags(surface.commands(), changed)) is is_a_break


def test_data():
    old = {"a": [1, {"b": None}], "c": "x"}
    assert list(surface.lost(old, {"a": [1, {"b": None, "more": 2}], "c": "x"})) == []
    assert list(surface.lost(old, {"a": [1, {}], "c": "y"})) == ["/a/1/b", "/c"]
    assert list(surface.lost(old, {"a": [1], "c": "x"})) == ["/a"]
