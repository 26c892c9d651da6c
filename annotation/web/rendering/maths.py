"""Finding LaTeX formulas in text, and turning them into MathML."""

import html
import re
from collections import Counter
from functools import lru_cache
from unicodedata import normalize
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

# Converting is not linear in the depth of a formula's nesting.
LONGEST_FORMULA = 3_000

_ENVIRONMENTS = r"(?:align|aligned|array|cases|eqnarray|equation|gather|[pbv]?matrix)\*?"
_GROUP = r"\{(?>[^{}]|\{(?>[^{}]|\{(?>[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
# Each form gives up at its own next opening, so that unclosed ones cannot make a search quadratic.
FORMULA = re.compile(
    rf"""
    (?<!\\)(?:
        \$\$(?P<dollars>(?>[^$\\]|\\.)++)\$\$
      | \\\[(?P<brackets>(?>[^\\]|\\[^\[\]])++)\\\]
      | \\\((?P<parentheses>(?>[^\\]|\\[^()])++)\\\)
      | \$(?P<dollar>(?>[^$\\\n]|\\.)++)\$(?!\d)
      | (?P<environment>
            \\begin\{{(?P<name>{_ENVIRONMENTS})\}}
            (?>(?!\\(?:begin|end)\{{(?P=name)\}}).)*+
            \\end\{{(?P=name)\}}
        )
      | (?P<boxed>\\boxed{_GROUP})
    )
    """,
    re.VERBOSE | re.DOTALL,
)
DISPLAYED = ("dollars", "brackets", "environment")

_WORD = re.compile(r"\b(?:[a-z]{3,}|a[nst]|by|i[fnst]|o[fnr]|to)\b|[\u0400-\u1fff\u3000-\ud7ff]")
# A macro can expand without bound. The rest spell one character as another.
_NEVER_CONVERTED = re.compile(r"\\(?:def|(?:re)?new[ce]|Declare|unicode)|&#")
_LAYOUT = re.compile(
    r"\\begin\{array\}\s*\{[^{}]*\}|\\(?:begin|end)\{[^{}]*\}|\\\\(?:\[[\d.]+[a-z]{2}\])?"
    r"|\\[a-zA-Z]+|\\[!,]"
)
_MEANINGFUL = re.compile(r"[^\W_]|[-+=<>%!/(),]")
_ENTITY = re.compile(r"&#x[0-9A-Fa-f]+;")
_TAGS = {
    *("math", "mrow", "mstyle", "mi", "mn", "mo", "mtext", "mspace", "menclose"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd"),
}
# None of these can link, colour, hide or move anything.
_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linebreak"),
    *("linethickness", "mathvariant", "movablelimits", "notation", "stretchy"),
}
_SPACE = re.compile(r"[0-2](?:\.\d+)?em")


def is_formula(match: re.Match[str]) -> bool:
    """Between two single dollar signs may also lie prices, or a shell's variables."""
    if (body := match["dollar"]) is None:
        return True
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    if body[0].isspace() != body[-1].isspace() or before.isdigit() or body.isspace():
        return False
    if after.isalpha() and body[-1] in "/-+*=:,;(_.":
        return False
    may_be_prose = body[0].isdigit() or body[0].isspace()
    return not (may_be_prose and "\\" not in body and _WORD.search(body))


def render_formula(match: re.Match[str]) -> str:
    """MathML, or the source where MathML would not show all of it."""
    kind = match.lastgroup or ""
    latex = match[kind]
    if len(latex) <= LONGEST_FORMULA and (mathml := _mathml(latex, kind in DISPLAYED)):
        return mathml
    return f"<code>{html.escape(match[0])}</code>"


@lru_cache(maxsize=2048)
def _mathml(latex: str, is_displayed: bool) -> str | None:
    if _NEVER_CONVERTED.search(latex):
        return None
    # A model's % is a percentage, where LaTeX would drop the rest of the line.
    source = re.sub(r"(?<!\\)%", r"\\%", latex)
    # The converter lays out no `aligned`, and numbers the lines of an `align`.
    source = re.sub(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray\*?)\}", r"\1{align*}", source)
    try:
        math = convert_to_element(source, display="block" if is_displayed else "inline")
    except Exception:  # Its errors share no base class, and bad input raises built-in ones too.
        return None
    if not all(map(_clean, math.iter())):
        return None
    shown = "".join(math.itertext())
    # It passes an unknown command through, and drops the arguments of some that it knows.
    if re.search(r"\\[a-zA-Z]", shown) or _characters(_LAYOUT.sub("", latex)) - _characters(shown):
        return None
    try:
        # The converter's own serialiser leaves the markup in `\text{…}` unescaped.
        return tostring(math, encoding="unicode", short_empty_elements=False)
    except RecursionError:
        return None


def _clean(element: Element) -> bool:
    """Keep only harmless attributes, and say whether the element itself may be shown."""
    element.attrib = {
        name: value
        for name, value in element.attrib.items()
        if (name in _ATTRIBUTES and len(value) < 30)
        or (name == "width" and _SPACE.fullmatch(value))
    }
    element.text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), element.text or "")
    return element.tag in _TAGS


def _characters(text: str) -> Counter[str]:
    return Counter(_MEANINGFUL.findall(normalize("NFKC", text).replace("−", "-")))
