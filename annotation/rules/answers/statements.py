"""Finding each place where a reply announces an answer as such."""

import re
from collections.abc import Iterator
from dataclasses import replace

from annotation.rules.answers import phrases
from annotation.rules.answers.conclusions import result_in
from annotation.rules.answers.kinds import AnswerKind
from annotation.rules.answers.numbers import read_number
from annotation.rules.answers.phrases import FLAGS
from annotation.rules.answers.replies import OPEN_KINDS, Form, Reply, Statement, Value, outermost

_LOOK_BACK = 80
_LONGEST_LEAD = 90

_LEAD = re.compile(phrases.LEAD, FLAGS)
_KEY_WORD = re.compile(phrases.IN_EVERY_LEAD)
_TAGGED = re.compile(
    r"""
    <answer> \s*+ (?P<tagged> [^<]{1,400} ) </answer>
    | (?<!\S) \#{4} \ ? (?P<hashed> [^\n\#]{1,100}+ ) (?= \s*+ \Z | (?<=\d) \r?\n (?:\r?\n|Q) )
    """,
    FLAGS,
)
_NOT_ITS_OWN = re.compile(
    rf"""
    (?P<other> {phrases.OTHER_ANSWER} [\ -] \Z ) | {phrases.SUPPOSING} (?> [^.!?\n] | \.\d )*+ \Z
    """,
    FLAGS,
)
_REMARK = re.compile(phrases.REMARK, re.VERBOSE)  # With a capital, it may be a title.
_HEADING = re.compile(r":|\b(?:step|conclusion|summary|solution|result|notes?)\b", re.IGNORECASE)
_CHOICE_IS_RIGHT = re.compile(phrases.CHOICE_IS_RIGHT, FLAGS)
_WITH_MARK = re.compile(r"-?\d{1,3}(?P<mark>[.,])(?P<digits>\d{1,9})(?![.,]?\d)")
_WRITES_A_POINT = re.compile(r"answer|option|choice|\bit\b|mean|that|[^\x00-\u04ff]", re.IGNORECASE)


def find_statements(reply: Reply) -> list[Statement]:
    """Return the answers that a reply announces, in order."""
    found: list[Statement] = []
    for each in sorted((*_marked(reply), *_announced(reply)), key=_start_and_width):
        if not found or each.span[0] >= found[-1].span[1]:
            found.append(each)
    return found


def _start_and_width(statement: Statement) -> tuple[int, int]:
    """Of two statements of one answer, the one that takes in more of its wording comes first."""
    return statement.span[0], (statement.wording or statement.span)[0]


def _marked(reply: Reply) -> Iterator[Statement]:
    for start, box in reply.boxes.items():
        yield reply.statement(start, box, Form.FINAL)
    for tag in outermost(_TAGGED.finditer(reply.prose)):
        said = tag[tag.lastindex or 0]
        value = reply.read(*tag.span(tag.lastindex or 0))
        is_heading = tag["hashed"] and _HEADING.search(said)
        if value.answer and not (is_heading or "\\boxed" in said or _LEAD.search(said + "\n")):
            yield reply.statement(tag.start(), replace(value, end=tag.end()), Form.FINAL)
    if reply.kind == AnswerKind.CHOICE:
        for right in outermost(_CHOICE_IS_RIGHT.finditer(reply.prose)):
            value = reply.read(*right.span(right.lastindex or 0))
            if value.answer and not _NOT_ITS_OWN.search(reply.prose, *_before(right)):
                yield Statement(value.answer, Form.CLAUSE, value.span)


def _announced(reply: Reply) -> Iterator[Statement]:
    # "Final answer: The final answer is 5" is one statement.
    opened: dict[int, int] = {}
    for lead in outermost(_leads(reply.prose)):
        start = opened.pop(lead.start(), lead.start())
        at = reply.skip_space(lead.end())
        if _LEAD.match(reply.prose, at):
            opened[at] = start
        elif not _is_own(reply, lead) or _is_remark(reply, at):
            continue
        elif value := _with_decimal_comma(reply, lead, at) or reply.value_at(at):
            if not reply.prose.startswith("?", value.end):
                yield reply.statement(
                    start, value, Form.FINAL if at in reply.boxes else _form(lead)
                )
        elif value := result_in(reply, (at, at + len(reply.sentence_at(at)))):
            yield Statement(value.answer, _form(lead), value.span)


def _leads(text: str) -> Iterator[re.Match[str]]:
    """Try the whole pattern only near its key words, which are many times quicker to find."""
    position = 0
    for word in _KEY_WORD.finditer(text.replace("İ", "I").lower()):
        if word.start() >= position:
            start = max(position, word.start() - _LONGEST_LEAD // 3)
            near = _LEAD.search(text, start, word.end() + _LONGEST_LEAD)
            if near and near.start() <= word.start() and (lead := _LEAD.match(text, near.start())):
                position = lead.end()
                yield lead


def _before(found: re.Match[str]) -> tuple[int, int]:
    return max(0, found.start() - _LOOK_BACK), found.start()


def _is_own(reply: Reply, lead: re.Match[str]) -> bool:
    """Tell the reply's own answer from one that it quotes or only supposes."""
    if lead["heading"] is not None:
        return reply.sentence_start(lead.start()) is not None
    other = _NOT_ITS_OWN.search(reply.prose, *_before(lead))
    if other is None or lead["final"] or lead["amended"]:
        return True
    said = other[0].lower()
    # "I find that the answer is 5" and "If we add them, the answer is 5" do state one.
    if other["other"]:
        return not lead[0].lower().startswith(("answer", "correct", "best"))
    supposes = "would" in lead[0].lower() or "," not in said
    return said.startswith(("if", "assuming")) and not supposes


def _is_remark(reply: Reply, at: int) -> bool:
    """Tell "The answer is correct." and "The answer is what?" from an answer."""
    if reply.kind not in OPEN_KINDS or at in reply.boxes:
        return False
    clause = reply.sentence_at(at).partition(" because ")[0]
    return bool(_REMARK.match(reply.prose, at)) or clause.endswith("?")


def _with_decimal_comma(reply: Reply, lead: re.Match[str], at: int) -> Value | None:
    """In most of Europe's languages 12,5 is 12.5, and 1.250 could be either of two numbers."""
    number = _WITH_MARK.match(reply.prose, at)
    if reply.kind != AnswerKind.NUMBER or number is None or _WRITES_A_POINT.search(lead[0]):
        return None
    if len(number["digits"]) == 3 and not number[0].lstrip("-").startswith("0"):
        return Value(None, number.span(), number.end())
    if number["mark"] == ".":
        return None
    said = reply.sentence_at(at).replace(",", ".", 1).rstrip(".")
    return Value(read_number(said), number.span(), at + len(said))


def _form(lead: re.Match[str]) -> Form:
    if lead["final"] or lead["final_after"] or lead["final_han"]:
        return Form.FINAL
    return Form.CLAUSE if lead["verb"] or lead["verb_han"] or lead["amended"] else Form.LABEL
