"""Reading the result from a closing sentence that does not call it the answer."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from annotation.rules.answers import phrases
from annotation.rules.answers.kinds import AnswerKind
from annotation.rules.answers.numbers import SCALES, read_number
from annotation.rules.answers.phrases import FLAGS, GAP
from annotation.rules.answers.replies import FORMULA, Reply, Value, is_number_or_formula
from annotation.rules.answers.units import leading_unit
from annotation.rules.text.sentences import split_sentences
from annotation.rules.text.thinking import Span
from annotation.rules.text.words import words

_TAIL = 1_500

_SIGN_OFF = re.compile(rf"\W{{0,4}} {phrases.SIGN_OFF}", FLAGS)
_STEP_MARKER = re.compile(r"(?i:step|thought) \d{1,3}[:.] +|\d{1,2}[.)] +(?=[A-Z])")
_VERDICT = re.compile(
    r"\b(?:statement|claim|sentence|it) is ((?:not |im)?plausible|true|false)\b\W*\Z"
)
_CONCLUDES = re.compile(rf"\W{{0,8}} (?: and\  )? {phrases.CONCLUDING}", FLAGS)
_UNDER_WAY = re.compile(rf"\W{{0,8}} (?: so ,? \  )? {phrases.UNDER_WAY}", FLAGS)
_NEGATION = re.compile(phrases.NEGATION, FLAGS)
_RESULT_IS = re.compile(
    rf"{phrases.RESULT_IS} :? (?: \ (?:about|approximately) )? (?: [\s$] | \\[(\[] ){{0,12}} \Z",
    FLAGS,
)
_LEADS_ON = re.compile(rf"(?: {phrases.RESULT_IS} | , | {phrases.CONCLUDING} ) \Z", FLAGS)
_GOES_ON_TO_SAY = re.compile(r"\b(?:is|are|was|will be):? +[A-Za-z]")
_SUMS_UP = re.compile(
    r"\b(?:total|altogether|in all|left|remains?|remaining)\b|共|剩|合計", re.IGNORECASE
)
_FINISHED = re.compile(r"(?:(?<!\.)[.!。।]|[\d$%]|\\[)\]])[\s\"”)]{0,8}\Z")
_CHOICE_LETTER = re.compile(phrases.CHOICE_LETTER, FLAGS)
_ANOTHER_LETTER = re.compile(
    rf"\)? {GAP} (?: , | and | or | [、和或] ) {GAP} \(? [A-Z] (?![a-z])", re.VERBOSE
)

_AMOUNT = re.compile(
    rf"""
    (?: (?<![\w)}}\ ]) - | (?<=[a-z=:]\ ) - )?
    (?: \\\$ | [€£¥₹] | \$ (?![\d.,]++\$) )?
    (?: (?: \d{{1,9}} \ ? )? \\[dt]?frac \{{\d{{1,20}}\}} \{{\d{{1,20}}\}}
      | (?: \d{{1,9}} \  (?=\d{{1,9}}/\d) )?
        \.? \d (?> \d | (?: [.,/] | \{{,\}} | ,\\! ) (?=\d) )*+ )
    (?: [A-Za-z]++ )? (?: \ (?: {"|".join(SCALES)} ) \b | [万亿] )?
    """,
    re.VERBOSE,
)
# Beside one of these, a number is a part of something: a sum, a range, a time or a bound.
_PART_BEFORE = re.compile(
    r"""
    (?: [-+*/×÷^_<>≤≥√{] | \d[:–] | \\(?!approx|quad)[a-z]{2,12} | (?-i:[A-Za-z](?!\ ))
      | \b (?: or | between | than | least | most | not | step ) | \d\ (?:and|to) ) \ ? \Z
    """,
    FLAGS,
)
_PART_AFTER = re.compile(
    r"""
    \ ? (?: [+*/×÷_<>≤≥] | \^ (?!\{?\\circ) | [-:–] \ ? [\d$] | \\ (?!text|quad|end) [a-z]{2}
          | (?: or | and | to | , ) \ \$? \d | or \b
          | (?:below\ zero|squared|cubed) \b )
    | ! (?!\s*\Z)
    """,
    FLAGS,
)
_EQUALS = re.compile(r"(?<![<>!])=|≈|\\approx")
_BRACKETED = re.compile(r"(?<=\s)\([^()]{1,100}\)")
_LISTED = re.compile(r"(?:,|,? and|,? or) ")
_NAMES_A_FUNCTION = re.compile(r"\s*[a-zA-Z](?:\([a-z]\))?\s*=[^=]*(?<![\\a-z])[a-z](?![a-z])[^=]*")
_AFTER_IS = re.compile(r"(?: is | are |= )(?!.*(?: is | are |= ))(.{1,100}?)\.?\s*\Z")


def closing_sentence(reply: Reply) -> Span | None:
    """Return the last sentence, courtesies aside, with any line that introduces it."""
    end = len(reply.prose.rstrip())
    start = max(0, end - _TAIL)
    # A formula may hold line ends and full stops.
    tail = FORMULA.sub(_as_one_word, reply.prose[start:end])
    said = (span for span in _sentences_from_the_end(tail) if not _SIGN_OFF.match(tail, span[0]))
    sentences = list(islice(said, 2))
    if not sentences:
        return None
    first, last = sentences[0]
    if len(sentences) > 1 and _LEADS_ON.search(tail, *sentences[1]):
        first = sentences[1][0]
    marker = _STEP_MARKER.match(tail, first, last)
    return start + (marker.end() if marker else first), start + last


def concludes(reply: Reply, sentence: Span) -> bool:
    return bool(_CONCLUDES.match(reply.prose, sentence[0]))


def conclusion(reply: Reply, sentence: Span) -> Value | None:
    """Return the result of a closing sentence, unless the reply may have stopped short of one."""
    said = reply.prose[slice(*sentence)]
    is_bold = any(end == sentence[1] for _, end in reply.bold.values())
    if _UNDER_WAY.match(said) or not (is_bold or _FINISHED.search(said)):
        return None
    value = result_in(reply, sentence)
    if value is None or _is_bold(reply, value):
        return value
    if said[-1].isdigit() and value.span[1] < sentence[1]:
        return None  # It was cut off after another number.
    is_given = _is_given(reply, value) and not _EQUALS.search(said)
    if is_given and _GOES_ON_TO_SAY.search(reply.prose, value.end, sentence[1]):
        return None  # "So the day on which she is 700 days old is a Sunday."
    if concludes(reply, sentence):
        return value
    if reply.kind in (AnswerKind.YES_NO, AnswerKind.CHOICE):
        return None
    own = reply.prose[slice(*value.span)]
    follows_is = _RESULT_IS.search(reply.prose, sentence[0], value.span[0])
    asked = split_sentences(reply.question[-200:])[-1:]
    answers_it = len(_long_words(said) & _long_words("".join(asked))) >= 2
    if is_given:
        return value if follows_is and answers_it else None
    was_worked_out = read_number(own) in _numbers_in(reply.prose[: sentence[0]][-_TAIL:])
    return value if follows_is or was_worked_out or answers_it or _SUMS_UP.search(said) else None


def result_in(reply: Reply, sentence: Span) -> Value | None:
    """Return the one result that a sentence holds."""
    said = reply.prose[slice(*sentence)]
    if said.endswith("?") or "\\boxed" in said:
        return None
    match reply.kind:
        case AnswerKind.YES_NO if verdict := _VERDICT.search(reply.prose, *sentence):
            return reply.read(*verdict.span(1))
        case AnswerKind.NUMBER:
            return _amount(reply, sentence)
        case AnswerKind.MATH if FORMULA.search(said):
            return _formula(reply, sentence)
        case AnswerKind.MATH:
            return _plain_formula(reply, sentence) or _amount(reply, sentence)
        case AnswerKind.CHOICE if not _NEGATION.search(said):
            return _only(list(_choices_named(reply, sentence)))
        case AnswerKind.TEXT if not _NEGATION.search(said):
            bold = list(_bold_in(reply, sentence))
            whole = len(said.strip(" .")) - 1
            new = [each for each in bold if not _is_given(reply, each)]
            return _only([each for each in new if _is_a_name(each, shorter_than=whole)])
    return None


def _as_one_word(formula: re.Match[str]) -> str:
    is_displayed = formula[0].startswith(("$$", "\\["))
    ends_sentence = is_displayed and formula.string[formula.end() :][:9].lstrip()[:1].isupper()
    return ("." if ends_sentence else "").rjust(len(formula[0]), "0")


def _sentences_from_the_end(text: str) -> Iterator[Span]:
    for line in reversed(list(re.finditer(r"[^\n]+", text))):
        position, spans = line.start(), []
        for sentence in split_sentences(line[0]):
            start = text.index(sentence, position)
            position = start + len(sentence)
            if any(map(str.isalnum, sentence)) or "\0" in sentence:
                spans.append((start, position))
        yield from reversed(spans)


def _amount(reply: Reply, sentence: Span) -> Value | None:
    start, end = sentence
    prose = reply.prose
    if equals := list(_EQUALS.finditer(prose, start, end)):
        start = equals[-1].end()
    asides = [aside.span() for aside in _BRACKETED.finditer(prose, start, end)]
    found = [
        amount.span()
        for amount in _AMOUNT.finditer(prose, start, end)
        if not any(_within(amount.span(), aside) for aside in asides)
    ]
    values = [_read_amount(reply, span, sentence) for span in found]
    new = [each for each in values if not _is_given(reply, each)]
    results = [each for each in new if _RESULT_IS.search(prose, sentence[0], each.span[0])]
    bold = [each for each in values if _is_bold(reply, each)]
    return _only(values) or _only(bold) or _only(new) or _only(results)


def _read_amount(reply: Reply, span: Span, sentence: Span) -> Value:
    start, end = span
    before = reply.prose[max(sentence[0], start - 20) : start]
    if _PART_BEFORE.search(before) or _PART_AFTER.match(reply.prose, end, sentence[1]):
        return Value(None, span, end)
    after = reply.prose[end : min(end + 40, sentence[1])].replace("\\%", " %")
    if (unit := leading_unit(after)) and not unit.is_money:
        end += after.index(unit.written) + len(unit.written)
    return reply.read(start, end)


def _formula(reply: Reply, sentence: Span) -> Value | None:
    *others, last = FORMULA.finditer(reply.prose, *sentence)
    values = [_right_side(reply, each.span(each.lastindex or 0)) for each in (*others, last)]
    if others and _LISTED.fullmatch(reply.prose, others[-1].end(), last.start()):
        if len(others) > 1 or not _RESULT_IS.search(reply.prose, sentence[0], values[0].span[0]):
            return None
        both = ", ".join(each.answer or "" for each in values)
        return Value(both, (values[0].span[0], values[1].span[1]), last.end())
    rest = last.end(), sentence[1]
    amount = _amount(reply, rest)
    if amount and _RESULT_IS.search(reply.prose, rest[0], amount.span[0]):
        return amount  # "So the least $n$ is 12."
    if _NEGATION.search(reply.prose, *sentence):
        return None
    closes = not any(map(str.isalnum, reply.prose[slice(*rest)]))
    if closes and _RESULT_IS.search(reply.prose, sentence[0], values[-1].span[0]):
        return values[-1]
    new = [each for each in values if not _is_given(reply, each)]
    if new and _GOES_ON_TO_SAY.search(reply.prose, new[-1].end, sentence[1]):
        return None
    return _only([each for each in new if closes or not (each.answer or "").isalpha()])


def _right_side(reply: Reply, formula: Span) -> Value:
    """Return what a calculation comes to. An equation that is itself the result stays whole."""
    start, end = formula
    said = reply.prose[start:end].rstrip(" \n\r.,")
    equals = list(_EQUALS.finditer(said))
    is_result = _NAMES_A_FUNCTION.fullmatch(said) or (
        len(equals) == 1 and "equation of" in reply.question
    )
    offset = equals[-1].end() if equals and not is_result else 0
    # "x = 1, y = 2", "\sum_{k=1}^n k" and a table of lines have no one right side.
    if offset and (
        re.search(r", ?\w ?=", said) or said[offset:].count("}") > said[offset:].count("{")
    ):
        offset = 0
    if "\\begin{align" in said:
        return Value(None, formula, end)
    return reply.read(start + offset, start + len(said))


def _plain_formula(reply: Reply, sentence: Span) -> Value | None:
    found = _AFTER_IS.search(reply.prose, *sentence)
    is_one = found and is_number_or_formula(found[1]) and read_number(found[1]) is None
    return reply.read(*found.span(1)) if found and is_one else None


def _choices_named(reply: Reply, sentence: Span) -> Iterator[Value]:
    for letter in _CHOICE_LETTER.finditer(reply.prose, *sentence):
        yield reply.read(*letter.span("letter"))
        if _ANOTHER_LETTER.match(reply.prose, letter.end()):
            yield Value(None, letter.span(), letter.end())
    yield from (value for value in _bold_in(reply, sentence) if value.answer)
    said = reply.prose[slice(*sentence)]
    for choice in filter(str.strip, reply.choices):
        # Case counts in a short choice, or "a" would name "A".
        name = re.escape(choice) if len(choice) < 3 else f"(?i:{re.escape(choice)})"
        if found := re.search(rf"(?<![A-Za-z0-9-]){name}(?![A-Za-z0-9#+-]|[.,]\d)", said):
            start, end = (sentence[0] + place for place in found.span())
            yield Value(choice, (start, end), end)


def _only(values: list[Value]) -> Value | None:
    """Return the value if all of these are the same one, and it could be read."""
    return values[0] if len({each.answer for each in values}) == 1 and values[0].answer else None


def _within(span: Span, outer: Span) -> bool:
    return outer[0] <= span[0] and span[1] <= outer[1]


def _bold_in(reply: Reply, sentence: Span) -> Iterator[Value]:
    return (reply.read(*span) for span in filter(None, map(reply.bold.get, range(*sentence))))


def _is_bold(reply: Reply, value: Value) -> bool:
    start = value.span[0]
    nearby = filter(None, map(reply.bold.get, range(start - 3, start + 1)))
    return any(start < end for _, end in nearby)


def _is_a_name(value: Value, *, shorter_than: int) -> bool:
    """Bold type also marks labels and whole sentences."""
    return len(said := value.answer or "") < shorter_than and not said.endswith((":", "."))


def _is_given(reply: Reply, value: Value) -> bool:
    """Say whether a value only repeats the question."""
    own = reply.prose[slice(*value.span)]
    if number := read_number(own):
        return number in _numbers_in(reply.question[-_TAIL:])
    return len(own) > 0 and own.casefold() in reply.question[-_TAIL:].casefold()


@lru_cache(maxsize=16)
def _numbers_in(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(read_number, _AMOUNT.findall(text))))


def _long_words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text) if len(word) > 3}
