"""Before 3.11.5, as in Debian 12, Python keeps what a possessive group's failed turn has read.

So `\\d(?:\\d|\\.(?=\\d))*+` takes the full stop of "5." there. An atomic group, `(?>…)*+`, is safe.
"""

import re

import pytest

LITERALS = re.compile(r"\\.|\[(?:\\.|[^\]\\\n])*\]")
PARENTHESES = re.compile(r"\(\?:|\(|\)(?:(?:[*+?]|\{+[\d,]+\}+)\+)?")


def has_an_unsafe_group(source):
    opened = []
    for mark in PARENTHESES.findall(LITERALS.sub("", source)):
        if mark.startswith("("):
            opened.append(mark)
        elif opened and opened.pop() == "(?:" and mark.endswith("+"):
            return True
    return False


@pytest.mark.parametrize(
    ("pattern", "is_unsafe"),
    [(r"(?:a(?=\))|[(])*+", True), ("(?:ab){1,3}+", True), ("(?>a(?:b|c))*+(?:d)+", False)],
)
def test_an_unsafe_group_is_recognised(pattern, is_unsafe):
    assert has_an_unsafe_group(pattern) == is_unsafe


def test_every_possessive_group_is_atomic(pytestconfig):
    packages = ("accounts", "annotation", "chainmark", "generation", "jobs", "training")
    files = [file for name in packages for file in (pytestconfig.rootpath / name).rglob("*.py")]
    assert files
    assert [file for file in files if has_an_unsafe_group(file.read_text())] == []
