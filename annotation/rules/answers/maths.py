"""Maths answers: what is settled here, and what is left to math-verify.

math-verify is made to give a model the benefit of the doubt. It drops units, primes and the case
of letters, and rounds decimals. So those are compared here first.
"""

import re
from dataclasses import dataclass

from annotation.rules.answers.math_process import verified
from annotation.rules.answers.numbers import SCALES, read_quantity
from annotation.rules.answers.units import leading_unit, units_agree
from annotation.rules.text.words import plain_forms

# A longer answer is the same only as one that is spelled the same.
LONGEST_FORMULA = 1_000

_WRAPPED = re.compile(
    r"\$\$([^$]+)\$\$|\$((?>\\.|[^$\\])++)\$|\\\(((?:(?!\\\)).)+)\\\)|\\\[((?:(?!\\\]).)+)\\\]",
    re.DOTALL,
)
_BRACE = re.compile(r"\\.|[{}]")
_FORMULA = re.compile(
    r"""
    \\[A-Za-z]{2} | [\w)]\^[\w{(-] | [√π∞] | \A \$ [^$]+ \$ \Z
    | \A [(\[] [-\d\ ./]+ (?: , [-\d\ ./]+ )+ [)\]] \Z
    | \A (?=.*[a-z]) (?= .* (?: [+=] | \ -\  ) . | -?\d+[inxy]\Z )
      (?!.*[a-z]{3}) [-+*/=().\da-z\ ]+ \Z
    """,
    re.VERBOSE,
)
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\|\\\\\w+\\")

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_COMMANDS = {"π": "pi", "∞": "infty", "×": "times", "·": "cdot", "÷": "div", "±": "pm"}
_COMMANDS |= {"≤": "le", "≥": "ge", "≠": "ne", "∪": "cup", "∩": "cap", "∈": "in", "θ": "theta"}
_AS_LATEX = str.maketrans({sign: f"\\{name} " for sign, name in _COMMANDS.items()})
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\(?:left|right|displaystyle)(?![a-z])|\\!|(?<=\d)\\,(?=\d{3}\b)", ""),
        (r"(?<!\\)\\[,;: ]|~|\\q?quad|\s", " "),
        (r" +", " "),
        (r"\\[dtc]frac", r"\\frac"),
        (r"\\(?:mbox|mathrm|textrm|textbf|textit) ?\{", r"\\text{"),
        (r"\{,\}", ","),
        (r"\^ ?\\circ|\^ ?\{\\circ\}|\\degree", "°"),
        (r"\\(?=[%$])", ""),
        (r"√ ?(\d+(?:\.\d+)?|[a-z]|\([^()]*\))", r"\\sqrt{\1}"),
        (r"(?<![\\a-z])(pi|sin|cos|tan|log|ln)(?![a-z])", r"\\\1"),
        (r"(?<=[\w)])\*\*(?=[\w(])", "^"),
        (r"\^(\d\d+)", r"^{\1}"),
    ]
]
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_SPACE = re.compile(r"(?<!\d) | (?!\d)")

_TEXT = re.compile(r"\\text\{([^{}]*)\}")
# The "150 \div 3 =" before a result. It has no variable, so it is no equation.
_WORKING = re.compile(r"\A(?:\\(?![lgn]e)[a-z]++|[-+*/^!.(){}\d =])+= ?")
_MONEY = re.compile(r"(?P<sign>-?)(?P<currency>[$€£¥₹]) ?")
_BASE = re.compile(r"(?P<digits>[\dA-F]*\d)_\{?(?P<base>\d+)\}?")
_UNIT_START = re.compile(
    r"(?<=[\w})]) ?(?:\\text\{|[%°])|(?<=[\d}]) ?(?=[A-Za-z]{2})|(?<=\d) (?=[mgshlL]\b)"
)
_UNIT_WORDS = re.compile(r"(?:[^\W\d]|[ ./%°-]|\^[23])+")
# "5 or more" is not 5.
_QUALIFIES = re.compile(r"\b(?:or|and|not|if|for|when|where|more|less|least|most|below|i|e)\b")
_WORDS = re.compile(r"[A-Za-z]{3}[A-Za-z ]*")
_DECIMAL = re.compile(
    r"(?<![\d.])(?P<whole>\d{1,3}(?:,\d{3})+|\d*)\.(?P<part>\d+)(?![\d.]|e[-+\d])"
)
_LETTER = re.compile(r"\\(?:text|begin|end|mathbb)\{[^{}]*\}|\\[A-Za-z]+|(?P<letter>[A-Za-z])")
# math-verify reads past these, so two answers must have the same of them.
_OVERLOOKED = re.compile(
    r"""
    ['"\#?] | \\[lc]?dots | \.{3} | \\(?:overline|bar|hat|vec|approx) | \d:\d\d\b
    | \\text\{(?!\ ?(?:and|or)\ ?\})[^{}]*\}
    """,
    re.VERBOSE,
)
_INEQUALITY = re.compile(r"[<>]|\\[lg]e")


@dataclass(frozen=True)
class _Measured:
    value: str
    unit: str = ""


def read_math(text: str) -> str | None:
    """Return a maths answer as it was written, without the delimiters or the box around it."""
    text = text.strip()
    for _ in ("delimiters", "box"):
        if wrapped := _WRAPPED.fullmatch(text.removesuffix(".")):
            text = wrapped[wrapped.lastindex or 0].strip()
        elif text.startswith("\\boxed{") and _closes_last(text):
            text = text.removeprefix("\\boxed{")[:-1].strip()
    return text or None


def is_formula(text: str) -> bool:
    """Say whether an answer is written as only maths is."""
    is_short = len(text) <= LONGEST_FORMULA
    return is_short and bool(_FORMULA.search(text.strip())) and not _WINDOWS_PATH.search(text)


def spelling(text: str) -> str:
    """Return an answer without what only changes how it is typeset."""
    return _SPACE.sub("", _plain_latex(text)) or text.strip()


def same_math(a: str, b: str) -> bool:
    if spelling(a) == spelling(b):
        return True
    if max(len(a), len(b)) > LONGEST_FORMULA:
        return False
    first, second = (_measured(_WORKING.sub("", _plain_latex(each))) for each in (a, b))
    if not (first.value and second.value and units_agree(first.unit, second.unit)):
        return False
    if _same_value(first.value, second.value):
        return True
    share, plain = (first, second) if first.unit else (second, first)
    is_share = share.unit == "%" and not plain.unit
    return is_share and _same_value(f"\\frac{{{share.value}}}{{100}}", plain.value)


def _closes_last(text: str) -> bool:
    """Say whether a text's first brace is closed by its last character."""
    depth = 0
    for brace in _BRACE.finditer(text):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0 and brace[0] == "}":
            return brace.end() == len(text)
    return False


def _plain_latex(text: str) -> str:
    text = plain_forms(read_math(text) or "").translate(_AS_LATEX)
    if len(text) > 2 * LONGEST_FORMULA:
        return text
    text = _RAISED.sub(lambda power: f"^{{{power[0].translate(_SUPERSCRIPTS)}}}", text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    text = text.strip() if text.endswith("..") else text.strip().removesuffix(".")
    whole = _TEXT.fullmatch(text)
    return whole[1].strip() if whole else text


def _measured(latex: str) -> _Measured:
    """Take an answer's unit, currency or base apart from its value."""
    if based := _BASE.fullmatch(latex):
        return _Measured(based["digits"], f"base {based['base']}")
    currency = ""
    if money := _MONEY.match(latex):
        latex, currency = money["sign"] + latex[money.end() :], money["currency"]
    for start in _UNIT_START.finditer(latex):
        value, after = latex[: start.start()], latex[start.start() :]
        said = " ".join(re.sub(r"\^\{(\d)\}", r"^\1", _TEXT.sub(r"\1", after)).split())
        scale, _, rest = said.partition(" ")
        if scale in SCALES:
            value, said = f"({value}) \\cdot {SCALES[scale]}", rest
        unit = leading_unit(said)
        if not said or (unit and unit.written == said):
            return _Measured(value, currency or (unit.symbol if unit else ""))
        are_words = "\\text" in after or (after[0] == " " and _WORDS.fullmatch(said))
        if are_words and _UNIT_WORDS.fullmatch(said) and not _QUALIFIES.search(said):
            return _Measured(value, currency or said.casefold().removesuffix("s"))
    return _Measured(latex, currency)


def _same_value(a: str, b: str) -> bool:
    if _SPACE.sub("", a) == _SPACE.sub("", b):
        return True
    numbers = [_number(a), _number(b)]
    if all(numbers):
        return numbers[0] == numbers[1]
    if _WORDS.fullmatch(a) and _WORDS.fullmatch(b):  # As products, "east" would be "seat".
        return a.casefold().split() == b.casefold().split()
    return not _differ_in_notation(a, b) and verified(*_with_case(_exact(a), _exact(b)))


def _number(latex: str) -> str | None:
    quantity = (
        None if re.search(r"(?<![\\a-z])[A-Za-z]|\\(?!frac)", latex) else read_quantity(latex)
    )
    return quantity.number if quantity and not quantity.unit else None


def _differ_in_notation(a: str, b: str) -> bool:
    # math-verify would read half of the one, and add up the other.
    if any(
        not _closes_last(f"{{{each}}}") or re.search(r"\d \d+(?![\d/])", each) for each in (a, b)
    ):
        return True
    if _OVERLOOKED.findall(a.replace(" ", "")) != _OVERLOOKED.findall(b.replace(" ", "")):
        return True
    if _INEQUALITY.search(a + b) and {"and", "or"} <= set(re.findall(r"[a-z]+", f"{a} {b}")):
        return True
    # A set is not a point or an interval.
    return any(
        x.startswith("\\{") and y[0] in "([" and "," in y and "|" not in x and "\\cup" not in x + y
        for x, y in ((a, b), (b, a))
    )


def _exact(latex: str) -> str:
    """Write decimals as fractions, which are not rounded."""

    def as_fraction(decimal: re.Match[str]) -> str:
        digits = int(decimal["whole"].replace(",", "") + decimal["part"])
        return f"{{\\frac{{{digits}}}{{{10 ** len(decimal['part'])}}}}}"

    return _DECIMAL.sub(as_fraction, latex)


def _with_case(a: str, b: str) -> tuple[str, str]:
    """Give a capital an index where its small letter is used too, so that R is not r."""
    used = {found["letter"] for found in _LETTER.finditer(f"{a} {b}")}

    def marked(found: re.Match[str]) -> str:
        letter = found["letter"]
        clashes = letter and letter.isupper() and letter.lower() in used
        return f"q_{{{1000 + ord(letter)}}}" if clashes else found[0]

    return _LETTER.sub(marked, a), _LETTER.sub(marked, b)
