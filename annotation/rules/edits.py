"""Telling an edit that changes what steps say from one that only tidies their prose."""

import re
from collections.abc import Iterator, Sequence

from annotation.rules.text.words import run_together, words_and_notation

_CODE_OR_FORMULA = re.compile(
    r"""
    (?P<code> ^\ * ``` (?s: .*? ) (?: ^\ * ``` | \Z ) | ` [^`\n]{1,400}+ ` )
    | \$\$ [^$]{1,2000}+ \$\$ | \\[(\[] (?> [^\\] | \\[^()\[\]] ){1,2000}+ \\[)\]]
    | \$ (?=\S) [^$\n]{1,400}+ (?<=\S) \$ (?!\d)  # not "$5 and $6"
    """,
    re.VERBOSE | re.MULTILINE,
)
# Indentation means something in code, fenced or not, and in a nested list.
_STRUCTURED = re.compile(
    r"""
    : \ *+ \r?\n [\ \t] | [{};] \ *+ \r?$ | \w\( | ^ [\ \t]*+ [\w.\[\]]++ \ ? [-+*/]? = \ ? \S
    | ^ [\ \t]*+ (?: [-*+] \  | \d++ \.[ ]
                  | (?: return | break | continue | pass | else | yield ) \b )
    """,
    re.VERBOSE | re.MULTILINE,
)


def is_edit(before: Sequence[str], after: Sequence[str]) -> bool:
    """Say whether steps differ in more than the case, spacing and punctuation of their prose."""
    if list(before) == list(after):
        return False
    # Steps that were left alone need not be read, and a chain may have hundreds.
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    old, new = (steps[start : len(steps) - end] for steps in (before, after))
    return _meaning(old) != _meaning(new)


def _shared(a: Sequence[str], b: Sequence[str]) -> int:
    differing = (index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differing, min(len(a), len(b)))


def _meaning(steps: Sequence[str]) -> tuple[str, list[str], list[tuple[int, int]]]:
    """Return the words and notation, the code and formulas, and how far each line is indented."""
    said = [word for step in steps for word in words_and_notation(step)]
    exact = [each for step in steps for each in _code_and_formulas(step)]
    return run_together(said), exact, list(_indents(steps))


def _code_and_formulas(step: str) -> Iterator[str]:
    for found in _CODE_OR_FORMULA.finditer(step):
        if found["code"]:
            yield from filter(None, map(str.rstrip, found[0].splitlines()))
        else:
            yield "".join(found[0].split())


def _indents(steps: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the width of each indent that means something, and how much is written before it."""
    written = 0
    for step in steps:
        is_structured = bool(_STRUCTURED.search(step))
        for line in step.expandtabs(4).splitlines():
            width = len(line) - len(line.lstrip(" "))
            is_stray = width == 1 and "\n" not in step
            if is_structured and 0 < width < len(line) and not is_stray:
                yield width, written
            written += sum(map(str.isalnum, line))
