"""Hiding what must never be cut: code, formulas and tables.

A masked text is as long as the text, so a place in one is the same place in the other. Each
search runs only as far as the next delimiter of its kind, which keeps the time linear.
"""

import re
from collections.abc import Iterable, Iterator

from annotation.rules.text.thinking import Span

# Letters of no case, so that what they hide counts as a word wherever it stands.
BLOCK, DISPLAY, INLINE = "\ua78f", "\u01c2", "\u01c0"

_FENCE = re.compile(r"(?<![`~])(?P<mark>`{3,}+|~{3,}+)(?P<info>[^`\n]{0,80}+$)?", re.MULTILINE)
_DELIMITER = re.compile(
    r"""
    \\[\\${}] | \\[\[\]()] | \$\$? | `++ | \\(?:begin|end)\{[a-zA-Z*]{1,30}\}
    | \[/?asy\] | </?(?:table|pre|code|math)\b[^<>\n]{0,200}>
    """,
    re.VERBOSE,
)
_BRACE = re.compile(r"\\[\\{}]|\\[a-zA-Z]{1,30}\{|[{}]|\n[ \t]*\n")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_LATEX = re.compile(r"\\[a-zA-Z]|[\^_]")
_LATEX_WORDS = re.compile(r"\\[a-zA-Z]{1,30} ?\{[^{}]*\}")
_PROSE = re.compile(r"(?<![\w\\])(?:[a-zA-Z]{2,30},? ){3}[a-zA-Z]{2}")
_AMOUNT = re.compile(r" ?(?:\.?\d|<<)")
_BREAK = re.compile(r"\n|[.!?] +[A-Z]")
_ENDS_SENTENCE = re.compile(r"\.\s{0,9}(?:\${1,2}|\\[\])]|\\end\{[a-zA-Z*]+\})\Z")

_TABLE_ROW = re.compile(r"\|.*\||[+|][-=+|: ]{3,}|[│┃║┌├└╔╠╚].*")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]{3,}")
_LIST_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)]|[a-z][.)]) ")
_SENTENCE = re.compile(r"[A-Z][a-z]*,? [a-z].*[.!?]")
_ONLY_IN_CODE = ("import ", "from ", ">>>", "print(", "console.log(", "#include")
_OPENS_CODE = re.compile(
    r"""
    (?: def | class | async | for | while | if | elif | else | try | except | finally | with )
    \b .* : (?: \ +\#.* )? | .* [({\[]
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"""
    (?: import\ [\w.]+ (?:,.*|\ as\ \w+)? | from\ [\w.]+\ import\ .* | return\b.* | @\w.*
    | \#include.* | \#\ [a-z].* | //.* | >>>.* | [)}\]].* | end | .*;
    | [a-z_][\w.\[\]]*+ (?> ,\ \w++ )*+ \ ?[-+*/]?= .* [^.] | [a-z_][\w.]*+ \( .* \) )
    """,
    re.VERBOSE,
)


def mask(text: str) -> str:
    """Return a text with its code, formulas and tables as runs of one letter, and "\\n" only."""
    text = text.replace("\r\n", " \n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")
    for find in (_fenced, _delimited, _commands, _tables, _unfenced):
        text = _hidden(text, find(text))
    return text


def _hidden(text: str, found: Iterable[tuple[Span, str]]) -> str:
    parts, position = [], 0
    for (start, end), letter in sorted(found, key=lambda each: (each[0][0], -each[0][1])):
        if end > position:
            # Indentation stays in sight, since it shows what an item of a list holds.
            start = end - len(text[max(start, position) : end].lstrip(" \t"))
            # The full stop of "$x = 3.$" ends its sentence.
            stop = "." if _ENDS_SENTENCE.search(text, max(start, end - 50), end) else letter
            parts += [text[position:start], letter * (end - start - 1), stop]
            position = end
    return "".join([*parts, text[position:]])


def _fenced(text: str) -> Iterator[tuple[Span, str]]:
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer(text):
        before = text[max(0, fence.start() - 40) : fence.start()].rpartition("\n")[2]
        starts_line, info = not before.strip(" \t>"), fence["info"]
        if opening is None:
            names_language = info is not None and len(info.split()) <= 1
            if (starts_line and info is not None) or (names_language and "`" in fence["mark"]):
                opening = None if "```" in before else fence
        elif fence["mark"].startswith(opening["mark"]) and info is not None and not info.strip():
            yield (opening.start(), fence.end("mark")), BLOCK
            opening = None
    if opening:  # The model was cut off.
        yield (opening.start(), len(text.rstrip())), BLOCK


def _delimited(text: str) -> Iterator[tuple[Span, str]]:
    """Pair each opening delimiter with the next that closes it. One that none closes is text."""
    tokens = list(_DELIMITER.finditer(text))
    closers = _closers([token[0] for token in tokens])
    position = 0
    for index, token in enumerate(tokens):
        start = max(token.start(), position)
        if start >= token.end():
            continue
        # What is left of the "$$" in "$a$$b$" opens a formula.
        opening = text[start : token.end()]
        closer = closers.get((index, opening))
        if closer is None:
            continue
        closing = tokens[closer]
        end = closing.start() + 1 if opening == "$" else closing.end()
        if letter := _kind(text, opening, (token.end(), closing.start())):
            yield (start, end), letter
            position = end


def _closers(tokens: list[str]) -> dict[tuple[int, str], int]:
    closers: dict[tuple[int, str], int] = {}
    open_at: dict[str, list[tuple[int, str]]] = {}
    for index, token in enumerate(tokens):
        if token[0] in "$`":
            for mark in {token, "$" if token == "$$" else token}:
                closers.update(dict.fromkeys(open_at.get(mark, []), index))
                open_at[mark] = [(index, mark)]
            continue
        name = re.sub(r"^\\(?:begin|end)|/|[ >].*", "", token).translate({93: "[", 41: "("})
        if not token.startswith(("\\end", "\\]", "\\)", "[/", "</")):
            open_at.setdefault(name, []).append((index, token))
        elif open_at.get(name):
            closers[open_at[name].pop()] = index
    return closers


def _kind(text: str, opening: str, inside: Span) -> str | None:
    if opening[0] in "[<":
        return BLOCK
    if opening == "\\[" or opening.startswith("\\begin"):
        return DISPLAY
    if opening == "\\(":
        return INLINE
    body = text[slice(*inside)]
    has_paragraphs = _BLANK_LINE.search(body)
    if opening[0] == "`":
        return None if has_paragraphs else INLINE
    is_prose = _PROSE.search(_LATEX_WORDS.sub("", body))
    if opening == "$$":
        return None if has_paragraphs and is_prose else DISPLAY
    if has_paragraphs:
        return None
    if _LATEX.search(body) and not is_prose:
        return INLINE
    before, after = text[max(0, inside[0] - 2) : inside[0] - 1], text[inside[1] + 1 : inside[1] + 2]
    if before.isdigit() and not body[:1].isalpha():  # "5$"
        return None
    if _AMOUNT.match(body):
        is_lopsided = body[-1].isspace() and not body[0].isspace()
        return None if is_lopsided or after.isdigit() or _BREAK.search(body) else INLINE
    return None if is_prose and (body[0].isspace() or body[-1].isspace()) else INLINE


def _commands(text: str) -> Iterator[tuple[Span, str]]:
    """Find LaTeX that stands without delimiters, such as "\\boxed{...}"."""
    opened: list[re.Match[str]] = []
    for brace in _BRACE.finditer(text):
        if brace[0].startswith("\n"):
            opened.clear()
        elif brace[0] == "}":
            if opened and (opening := opened.pop())[0] != "{":
                yield (opening.start(), brace.end()), INLINE
        elif brace[0].endswith("{") and brace[0] != "\\{":
            opened.append(brace)


def _lines(text: str) -> Iterator[tuple[Span, str, int]]:
    """Yield each line that is not blank: its span, what it says and how far it is indented."""
    for line in re.finditer(r"^([^\S\n]*+)(.+)", text, re.MULTILINE):
        said = line[2].rstrip()
        yield (line.start(), line.start(2) + len(said)), said, len(line[1].expandtabs(4))


def _tables(text: str) -> Iterator[tuple[Span, str]]:
    runs: list[list[tuple[Span, str]]] = []
    for span, said, _ in _lines(text):
        if "|" in said or "\t" in said or _TABLE_ROW.fullmatch(said):
            if not runs or text.count("\n", runs[-1][-1][0][1], span[0]) > 1:
                runs.append([])
            runs[-1].append((span, said))
    for run in runs:
        rows = [said for _, said in run]
        is_drawn = sum(bool(_TABLE_ROW.fullmatch(row)) for row in rows) > 1
        in_columns = any(all(gap in row for row in rows) for gap in (" | ", "\t"))
        if len(rows) > 1 and (is_drawn or in_columns or any(map(_TABLE_RULE.fullmatch, rows))):
            yield (run[0][0][0], run[-1][0][1]), BLOCK


def _unfenced(text: str) -> Iterator[tuple[Span, str]]:
    """Find code by its indentation, together with the statements that stand around it."""
    run: list[Span] = []
    is_code = in_body = in_list = False
    for span, said, indent in _lines(text):
        opens = bool(_OPENS_CODE.fullmatch(said))
        is_item = bool(_LIST_ITEM.match(said))
        is_plain = not (in_list or is_item or _SENTENCE.fullmatch(said) or said[0] == DISPLAY)
        is_indented = (in_body and indent >= 2) or (indent >= 4 and is_plain)
        if is_indented or opens or _CODE.fullmatch(said):
            run.append(span)
            is_code = is_code or is_indented or said.startswith(_ONLY_IN_CODE)
            in_body = is_indented or opens
            continue
        if is_code:
            yield (run[0][0], run[-1][1]), BLOCK
        run, is_code, in_body = [], False, False
        in_list = is_item or (in_list and indent > 0)
    if is_code:
        yield (run[0][0], run[-1][1]), BLOCK
