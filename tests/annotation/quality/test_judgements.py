import pytest

from annotation.quality.judgements import UNMARKED, Judgement, compare, confusions


def compared(*chains):
    return compare(
        (
            Judgement(chain, frozenset(types), step)
            for chain, judgements in enumerate(chains, start=1)
            for types, step in judgements
        ),
        "ab",
    )


@pytest.mark.parametrize(
    ("one", "other", "confused"),
    [
        ("ab", "ab", set()),
        ("b", "a", {("a", "b")}),
        ("", "ab", {("a", "none"), ("b", "none")}),
        ("ac", "bc", {("a", "b")}),
        ("ab", "a", {("b", UNMARKED)}),
    ],
)
def test_a_confusion_is_the_same_whoever_said_which(one, other, confused):
    one, other = frozenset(one), frozenset(other)

    assert set(confusions(one, other)) == set(confusions(other, one)) == confused


def test_each_figure_lists_its_chains_once():
    found = compared([("a", 1), ("a", 1), ("b", 1)], [("a", 1), ("", None)], [("b", 1)])

    assert found.chains_compared == 2
    assert found.confusions == {("a", "b"): [1], ("a", "none"): [2]}
    assert found.split_on == {"any_error": [2], "a": [1, 2], "b": [1]}


def test_the_first_wrong_step_is_compared_among_those_that_name_one():
    found = compared(
        [("a", 0), ("b", 0)], [("a", 1), ("a", 2)], [("a", 1), ("b", 2)], [("a", 1), ("a", None)]
    )

    assert (found.same_step_pairs, found.step_pairs) == (1, 3)
    assert (found.other_step, found.same_types_other_step) == ([2, 3], [2])
