"""A reply's raw text, and reading the answer that stands at a given place in it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TypeVar

from annotation.rules.answers import phrases
from annotation.rules.answers.kinds import YES_NO_WORDS, AnswerKind, read_answer
from annotation.rules.answers.maths import is_formula
from annotation.rules.answers.numbers import read_number
from annotation.rules.answers.phrases import BECAUSE, CONCLUDING, FLAGS, GAP
from annotation.rules.text.sentences import ends_in_abbreviation, split_sentences
from annotation.rules.text.thinking import Span
from annotation.rules.text.words import plain_forms, word_count

# Its start, its inside and its end.
_Box = tuple[int, Span, int]

# Any words can be an answer of these kinds.
OPEN_KINDS = (AnswerKind.TEXT, AnswerKind.MATH)

# An answer is short. These bounds keep the search linear in a sentence that never ends.
LONGEST_ANSWER = 400
_LOOK_BACK = 80
_MAX_CUTS = 8
_MOST_AT_AN_END = 50

Item = TypeVar("Item")

_CODE_BLOCK = re.compile(
    r"^ {0,8}```(?P<language>.*)\n(?P<code>(?s:.*?))(?:^ {0,8}```|\Z)", re.MULTILINE
)
_BLANK = "\0"
_EMPHASIS = re.compile(
    r"(?<![0-9A-Za-z*)\\])(\*{1,3}+|`)(?!\s)([^*`\n]{1,400}+)(?<!\s)\1(?!(?<![:.]\*\*)[0-9A-Za-z])"
)
_BOX_OR_BRACE = re.compile(r"(?P<box>\\(?:boxed|fbox) ?\{)|\\.|[{}]", re.DOTALL)
_MATH_OPENS = re.compile(r"(?:\${1,2}|\\[(\[])\s{0,20}\Z")
_MATH_CLOSES = re.compile(r"[.,]?\s{0,20}(?:\${1,2}|\\[)\]])")
_BETWEEN_BOXES = re.compile(r"(?>[ $,]|\\[()]|\\q?quad|\\text\{|\}|and|or|\w ?=){1,30}+")
_LATEX_TEXT = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}")
FORMULA = re.compile(
    r"""
    \$\$ (?P<a> [^$]{1,400} ) \$\$ | \\\[ (?P<b> .{1,400}? ) \\\] | \\\( (?P<c> .{1,400}? ) \\\)
    | (?<!\\) \$ (?P<d> (?> \\. | [^$\\\n] ){1,400}+ ) \$ (?!\d)  # not "$5 and $6"
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(
    r"""["“「«](.+?)["”」»](?=[.,;!。]?\s*$|\s?\}|, "\w+":|,? (?:because|since|as)\b)"""
)
_YES_NO = re.compile(
    rf"""
    ["'“(「]? ( {phrases.any_of(", ".join(YES_NO_WORDS))} ) (?![^\W\u3040-\u9fff]|-\w)
    (?! \ (?: longer | one | more | less | doubt | (?:or|and)\ (?:no|false) ) \b | / )
    (?: [,.]? ["'”)」] )? (?:です)?
    """,
    FLAGS,
)
_REASON = re.compile(
    rf"[,;]? \s{{1,4}} because \b | [,;] \s{{1,4}} (?: {BECAUSE} | as\b ) | ,?因为", FLAGS
)
_PAUSE = re.compile(
    r"""
    [,;:.]\ | ,(?!\d) | 。 | \ [-\u2013] (?!\ ?[\d$(]) | \ \( | — | (?<=\))[ ]
    | \ (?:since|as)\ | \ {2}
    """,
    FLAGS,
)
_ASIDE = re.compile(r",\s{1,4}(?:which|who|where|so|according to)\b", re.IGNORECASE)
# After these, what came before was only a part of the answer.
_GOES_ON = re.compile(
    r"""
    \ {0,4} (?: or \  | (?: , | and \  ) \ {0,4} (?: [$\d] | \\\( | [B-H] \b (?![.-]\w) )
              | [+=×^/] )
    """,
    re.VERBOSE,
)
_PROSE = re.compile(r"^[A-Za-z]{2,20} +(?:[a-z]{2,20} |\$|\\\()|(?: [a-z]{2,20}){4}| (?:is|are) ")
_ASSIGNED = re.compile(r"[^,;<>!]{1,100}= ?")
_SUBSTANCE = re.compile(r"[^\s.:?*_\-…]")
_POLITE_ENDING = re.compile(r"(?:です|である|입니다|이다| है)\Z")
_JOINT = re.compile(
    rf"""
    (?P<pause> (?> [\s,;:.!。、—] | [-\u2013](?=\ [^\W\d]|\ *\r?\n) (?<!\n-) ){{0,40}}+ )
    (?: (?P<because> {BECAUSE} | as \b (?!\ (?:of|long|far|well|soon|a|an)\b) ) [,:、]? \s*+ )?
    """,
    FLAGS,
)
_OPENING_WORDS = rf"""["“]? (?: (?: {CONCLUDING} | then\b | and\b ) {GAP} [,:、]? {GAP} ){{0,3}}"""
_FIRST_ITEM = re.compile(r"\s*+1[.)] (?s:.*?)\s2[.)] +\S")
_OPENS_SENTENCE = re.compile(
    rf"""
    (?: (?<![^\n]) | (?<=[.!?]\s) | (?<=。) | (?<=because\s) | (?<=\bA:)
      | (?<=\w{{3}}\.) )  # A typist left the space out.
    {GAP} (?: \#{{1,6}} {GAP} )? {_OPENING_WORDS} {GAP} \Z
    """,
    FLAGS,
)
_BARE_OPENING = re.compile(rf"\s*+ {_OPENING_WORDS}", FLAGS)
_SECOND_THOUGHT = re.compile(rf", \ (?: wait \b | {phrases.IS_WRONG} )", FLAGS)
_SPACE = re.compile(r"\s{0,40}")


class Form(Enum):
    """How an answer is stated, which decides whom to believe when a reply states several."""

    BARE = auto()  # "Yes, ...", "So the bill comes to $17."
    LABEL = auto()  # "Answer: yes"
    CLAUSE = auto()  # "The answer is yes"
    FINAL = auto()  # "The final answer is yes", "\boxed{yes}"


@dataclass(frozen=True)
class Statement:
    # None where the reply gives its answer here, and that is no answer of this kind.
    answer: str | None
    form: Form
    span: Span
    # The words that only state the answer. None where the sentence needs them.
    wording: Span | None = None


@dataclass(frozen=True)
class Value:
    """An answer, its own characters, and where the quotes or delimiters around them end."""

    answer: str | None
    span: Span
    end: int


class Reply:
    """A reply, with a copy of the same length in which code and emphasis are blanked out."""

    def __init__(self, text: str, kind: AnswerKind, choices: Sequence[str], question: str) -> None:
        self.text, self.kind, self.choices, self.question = text, kind, choices, question
        prose = _CODE_BLOCK.sub(_without_code, plain_forms(text))
        emphasised = list(_EMPHASIS.finditer(prose)) if "*" in prose or "`" in prose else []
        self.prose = _EMPHASIS.sub(_without_marks, prose) if emphasised else prose
        self.bold = {found.start(2): found.span(2) for found in emphasised if "**" in found[1]}
        self.boxes = dict(self._boxes())

    def bare_statement(self, start: int) -> Statement | None:
        """Find an answer that opens a sentence unannounced: "Yes, it can.", "So, (B).", "42"."""
        opening = _BARE_OPENING.match(self.prose, start)
        value = self.value_at(opening.end() if opening else start)
        if value is None or value.answer is None or not self._stands_alone(value):
            return None
        # "Four have 4 * 3 = 12 wheels." is a step as well.
        has_working = "=" in self.prose[start : value.span[0]]
        wording = None if has_working else self._wording(start, value.end)
        return Statement(value.answer, Form.BARE, value.span, wording)

    def sentence_at(self, start: int) -> str:
        line = self.prose[start : start + LONGEST_ANSWER].partition("\n")[0]
        first = next(iter(split_sentences(line)), "")
        return line[: line.find(first) + len(first)]

    def read(self, start: int, end: int) -> Value:
        """Read the answer that fills a stretch of the reply."""
        said = self.prose[start:end]
        span = start + len(said) - len(said.lstrip()), start + len(said.rstrip())
        if wrapped := _LATEX_TEXT.fullmatch(self.prose, *span):
            span = wrapped.span(1)
        if self.kind == AnswerKind.NUMBER and (name := _ASSIGNED.match(self.prose, *span)):
            span = name.end(), span[1]
        if _BLANK in said or (self.kind in OPEN_KINDS and not _SUBSTANCE.search(said)):
            return Value(None, span, end)
        text = self.text[slice(*span)]
        if self.prose[slice(*span)] != plain_forms(text):
            text = text.replace("**", "")
        if self.kind != AnswerKind.MATH:
            text = _LATEX_TEXT.sub(r"\1", text).replace("\\ ", " ")
        return Value(read_answer(text, self.kind, self.choices), span, end)

    def value_at(self, start: int) -> Value | None:
        """Return the answer with which the text at a position starts."""
        if start in self.boxes:
            return self.boxes[start]
        for span, end in self._candidates(start):
            if end - start < LONGEST_ANSWER and (value := self.read(*span)).answer is not None:
                return replace(value, answer=self._unless_contradicted(value.answer, end), end=end)
        return None

    def _unless_contradicted(self, answer: str, end: int) -> str | None:
        """A letter that stands before the text of another choice is no answer."""
        if self.kind != AnswerKind.CHOICE or not self.prose.startswith(") ", end - 1):
            return answer
        after = self.sentence_at(end).strip(" .")
        return None if after in self.choices and after != answer else answer

    def _candidates(self, start: int) -> Iterator[tuple[Span, int]]:
        """Yield what the answer at a position may be and where it ends, likeliest first."""
        formula = FORMULA.match(self.prose, start)
        if formula and not _GOES_ON.match(self.prose, formula.end()):
            yield formula.span(formula.lastindex or 0), formula.end()
        if self.kind == AnswerKind.YES_NO:
            if word := _YES_NO.match(self.prose, start):
                yield word.span(1), word.end()
            return
        sentence = self.sentence_at(start)
        if quoted := _QUOTED.match(self.prose, start, start + len(sentence)):
            yield quoted.span(1), quoted.end()
        if "\\boxed" in sentence:
            return
        if (bold := self.bold.get(start)) and not _GOES_ON.match(self.prose, bold[1]):
            said = self.prose[slice(*bold)]
            if not _is_prose(said, self.kind) and not said.endswith(":"):
                yield (start, start + _sentence_end(said)), bold[1]
        for end in _possible_ends(sentence, self.kind):
            said = _POLITE_ENDING.sub("", sentence[:end])
            if not (_is_prose(said, self.kind) or _GOES_ON.match(sentence, end)):
                yield (start, start + len(said)), start + end

    def _boxes(self) -> Iterator[tuple[int, Value]]:
        """Yield each box by where it starts, with the maths delimiters that hold only it."""
        for run in outermost(_runs(self.prose, _box_spans(self.prose))):
            start, end = run[0][0], run[-1][2]
            value = self._listed([self.read(*inside) for _, inside, _ in run])
            opens = _MATH_OPENS.search(self.prose, max(0, start - 22), start)
            closes = _MATH_CLOSES.match(self.prose, end)
            if opens and closes:
                start, end = opens.start(), closes.end()
            yield start, replace(value, end=end)

    def _listed(self, values: list[Value]) -> Value:
        """Boxes side by side are one answer, as two roots are."""
        answers = list(dict.fromkeys(each.answer for each in values))
        if len(answers) == 1:
            return values[-1]
        listed = ", ".join(filter(None, answers)) if self.kind in OPEN_KINDS else None
        return Value(listed, (values[0].span[0], values[-1].span[1]), values[-1].end)

    def skip_space(self, position: int) -> int:
        space = _SPACE.match(self.prose, position)
        return space.end() if space else position

    def statement(self, start: int, value: Value, form: Form) -> Statement:
        opening = self.sentence_start(start)
        wording = None if opening is None else self._wording(opening, value.end)
        return Statement(value.answer, form, value.span, wording)

    def sentence_start(self, position: int) -> int | None:
        """Return where the sentence starts, if only words such as "so" come before a position."""
        found = _OPENS_SENTENCE.search(self.prose, max(0, position - _LOOK_BACK), position)
        return found.start() if found else None

    def _wording(self, start: int, end: int) -> Span | None:
        joint = _JOINT.match(self.prose, end)
        assert joint is not None  # Every part of the pattern is optional.
        following = self.prose[joint.end() : joint.end() + 1]
        is_cut_off = joint["pause"].strip(" ") or joint["because"]
        if not is_cut_off and following and not following.isupper():
            return None  # "The answer is yes if you count moons."
        while self.text[start].isspace():
            start += 1
        # Emphasis or code that opens the next step was blanked out too, and is not ours.
        stop = end + len(joint[0].rstrip())
        while stop < joint.end() and self.text[stop] in "*`" and not self.text[stop - 1].isspace():
            stop += 1
        while stop < joint.end() and self.text[stop] in " \t":
            stop += 1
        return start, stop

    def _stands_alone(self, value: Value) -> bool:
        """Tell "No, ..." from "No bird ...", and "Paris." from "Paris, which" or "12 men left."."""
        opens_a_list = value.end <= 40 and _FIRST_ITEM.match(self.prose)
        if opens_a_list or _SECOND_THOUGHT.match(self.prose, value.end):
            return False
        stated = self.prose[slice(*value.span)]
        after = self.prose[value.end : value.end + 40].partition("\n")[0].lstrip(" ")
        ends = not after.strip() or after[0] in ".!。"
        explained = bool(_REASON.match(self.prose, value.end))
        match self.kind:
            case AnswerKind.YES_NO:
                return ends or explained or not (after[0].isalnum() or after[0] == "?")
            case AnswerKind.CHOICE:
                return ends or explained
            case AnswerKind.NUMBER:
                return (ends or explained) and word_count(stated) <= 2
            case AnswerKind.MATH:
                is_result = "=" not in stated and word_count(stated) <= 5
                return (ends or explained) and is_result and is_number_or_formula(stated)
            case AnswerKind.TEXT if stated.endswith((":", "?")):
                return False
            case AnswerKind.TEXT:
                return (ends or explained) and word_count(stated) <= (2 if after.strip() else 4)


def outermost(items: Iterable[Item]) -> list[Item]:
    """Keep the first and the last few. A model in a loop states its answer thousands of times."""
    every = list(items)
    return every[:_MOST_AT_AN_END] + every[_MOST_AT_AN_END:][-_MOST_AT_AN_END:]


def is_number_or_formula(said: str) -> bool:
    is_number = read_number(said) is not None and word_count(said) <= 2
    return is_number or (is_formula(said) and not _is_prose(said, AnswerKind.MATH))


def _without_marks(emphasis: re.Match[str]) -> str:
    return emphasis[2].center(len(emphasis[0]))


def _without_code(block: re.Match[str]) -> str:
    """A model may also put a fence around its answer, or around JSON that holds it."""
    language, code = block["language"].strip(), block["code"]
    is_answer = language == "json" or (language in ("", "text", "output") and code.count("\n") < 2)
    before = block.start("code") - block.start()
    kept = code if is_answer else _BLANK * len(code)
    return ("\n" * before + kept).ljust(len(block[0]), "\n")


def _is_prose(said: str, kind: AnswerKind) -> bool:
    """Any text passes for a maths answer, but a sentence about one is not it."""
    return kind == AnswerKind.MATH and bool(_PROSE.search(_LATEX_TEXT.sub("", said)))


def _sentence_end(sentence: str) -> int:
    if ends_in_abbreviation(sentence):
        return len(sentence)
    return len(sentence.rstrip(".!。।"))


def _possible_ends(sentence: str, kind: AnswerKind) -> list[int]:
    sentence_end = _sentence_end(sentence)
    reason = _REASON.search(sentence)
    clause_end = reason.start() if reason else sentence_end
    pauses = [pause.start() for pause in _PAUSE.finditer(sentence, 0, clause_end)][:_MAX_CUTS]
    match kind:
        case AnswerKind.CHOICE:  # Longest first: a choice may hold a comma, or "because".
            return [sentence_end, clause_end, *reversed(pauses)]
        case AnswerKind.NUMBER:  # Shortest first: the words after a pause are no unit.
            return [*pauses, clause_end]
        case AnswerKind.MATH if re.search(r"\d!\Z", sentence):  # A factorial.
            return [len(sentence)]
        case _:
            aside = _ASIDE.search(sentence, 0, clause_end)
            return [aside.start() if aside else clause_end]


def _box_spans(text: str) -> list[_Box]:
    """Return each box that holds something but no box."""
    boxes: list[_Box] = []
    open_braces: list[re.Match[str]] = []
    for token in _BOX_OR_BRACE.finditer(text):
        if token["box"] or token[0] == "{":
            open_braces.append(token)
        elif token[0] == "}" and open_braces and (opening := open_braces.pop())["box"]:
            holds_box = boxes and boxes[-1][0] > opening.start()
            if not holds_box and text[opening.end() : token.start()].strip():
                boxes.append((opening.start(), (opening.end(), token.start()), token.end()))
    return boxes


def _runs(text: str, boxes: list[_Box]) -> list[list[_Box]]:
    runs: list[list[_Box]] = []
    for box in boxes:
        if runs and _BETWEEN_BOXES.fullmatch(text, runs[-1][-1][2], box[0]):
            runs[-1].append(box)
        else:
            runs.append([box])
    return runs
