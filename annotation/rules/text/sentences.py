"""Cutting a line of prose into sentences.

The line is only ever sliced, so no text can be lost or altered, and every pattern looks a bounded
distance around a stop, so the time is linear whatever the input.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from annotation.rules.text.thinking import Span


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These lead into what follows, so they never end a sentence.
_TITLES = _word_set("""
    Mr Mrs Ms Mx Dr Prof Rev Fr Hon Pres Gov Sen Rep Gen Col Maj Capt Cpt Lt Sgt Adm Cmdr Mt Ft
    Messrs Mme Mlle vs Vs v cf viz e.g E.g i.e I.e
""")
# These end a sentence unless a number follows.
_BEFORE_A_NUMBER = _word_set("""
    No Nos Vol vol Fig fig Eq eq Ch ch Sec Art Op p pp c ca b d Rs
    Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec
""")
# These end a sentence if a capital follows.
_MEASURES = _word_set("""
    etc al approx est avg incl esp ft lb lbs oz sq mi yd hr hrs min mins sec yr yrs tsp tbsp
    a.m p.m B.C A.D B.C.E C.E Inc Ltd Corp
""")
# These may stand inside a name, so, like initials, they end a sentence only before an opener.
_IN_NAMES = _word_set("St Jr Sr Co Bros Ave Blvd Rd Dept Univ")
# Words that have a capital only because they open a sentence.
_OPENERS = _word_set("""
    A An The This That These Those There It Its He His She Her They Their We Our You Your I
    So Thus Therefore Hence Then However But And Or Yet Also Because Since As If When While
    Although In On At By For From To With After Before During Both Each Every All Most Many Some
    No Not Yes One Neither What Which Who How Why Where Is Are Was Were Does Did Answer Final Step
""")
# After these a lone letter is a label and not an initial: "vitamin C", "World War I".
_LABELLED = _word_set("""
    vitamin hepatitis type grade plan option choice letter point class group war factor model
""")

_STOP = re.compile(
    r"""
    (?<![.!?…]) (?P<mark> [.!?…]++ ) (?P<closers> ["'”\u2019»)\]]*+ ) (?: \*\* )?
      (?> \[\d{1,3}\] )*+ \s+
    | (?P<certain> [。\uff01\uff1f؟\u06d4।]++ ) [」』”\uff09]*+ \s*
    | (?<= [a-z]{3} | \d{3} | [a-z]{2}\) ) \. (?= [A-Z][a-z]{0,20} ,? \ )  # a missing space
    """,
    re.VERBOSE,
)
_ASIDE = re.compile(
    r"""
    (?<![^\s(]) " (?=\S) [^"]{1,300} (?<=\S) " (?!\w)  # not the inch mark of 5'7"
    | (?<![^\s(]) ' (?=\w) [^']{1,100} (?<=\S) ' (?!\w)
    | “ [^“”]{1,300} ” | « [^«»]{1,300} » | 「 [^「」]{1,300} 」 | \( [^()]{1,300} \)
    """,
    re.VERBOSE,
)
_DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]")  # "U.S", "Ph.D"
_NEXT_WORD = re.compile(r"""["'“\u2018(\[]{0,3}(?P<word>\w{0,30})(?P<dot>\.?)""")
_OPERATOR = re.compile(r"[=/×]|[-+*] [\d(]")
_CONTEXT = 40


def split_sentences(line: str) -> list[str]:
    return [line[start:end].lstrip() for start, end in sentence_spans(line, (0, len(line)))]


def sentence_spans(text: str, within: Span) -> Iterator[Span]:
    """Yield the sentences of a part of a text. Only the white space between them is left out."""
    offset, line = within[0], text[slice(*within)]
    for start, end in pairwise([0, *_sentence_starts(line), len(line)]):
        if sentence := line[start:end].rstrip():
            yield offset + start, offset + start + len(sentence)


def ends_in_abbreviation(text: str) -> bool:
    """Say whether a text's final full stop belongs to its last word, as in "the U.S."."""
    word = text.rpartition(" ")[2]
    stem = word.removesuffix(".")
    return stem != word and (stem in _IN_NAMES or bool(_DOTTED.fullmatch(stem)))


def _sentence_starts(line: str) -> Iterator[int]:
    quoted = _inside_asides(line)
    for stop in _STOP.finditer(line):
        if stop.end() not in quoted and _ends_sentence(stop):
            yield stop.end()


def _inside_asides(line: str) -> set[int]:
    """Return the positions within quotations and brackets, which stay with their sentence."""
    return {
        position
        for aside in _ASIDE.finditer(line)
        if aside[0] != line  # Quotes around a whole line only wrap it.
        for position in range(aside.start() + 1, aside.end())
    }


def _ends_sentence(stop: re.Match[str]) -> bool:
    if stop["certain"]:
        return not stop[0].endswith(("」", "』"))  # 「はい。」と言った
    following = _NEXT_WORD.match(stop.string, stop.end())
    assert following is not None  # Every part of the pattern is optional.
    if stop["mark"] == "!" and _OPERATOR.match(stop.string, stop.end()):  # "5! = 120"
        return False
    if stop["mark"] not in (".", None) or stop["closers"]:
        return not following["word"][:1].islower()  # "Yahoo! is", "'Stop.' he said"
    before = stop.string[max(0, stop.start() - _CONTEXT) : stop.start()]
    *_, previous, word = "", "", *re.split(r"""[\s("“\[]+""", before)
    return _full_stop_ends(previous, word, following["word"], initial_next=bool(following["dot"]))


def _full_stop_ends(previous: str, word: str, following: str, *, initial_next: bool) -> bool:
    if word in _TITLES:
        return False
    if word in _BEFORE_A_NUMBER and following[:1].isdigit():
        return False
    if word in _MEASURES:
        return following[:1].isupper()
    if len(word) == 1 and word.isupper():
        if _is_label(previous, word, initial_next=initial_next):
            return not following[:1].islower()
    elif word not in _IN_NAMES and not _DOTTED.fullmatch(word):
        return True
    return following in _OPENERS and not (initial_next and len(following) == 1)


def _is_label(previous: str, letter: str, *, initial_next: bool) -> bool:
    """Tell the letter of "vitamin C", "Elizabeth I" or "100 C" from an initial."""
    if previous.lower() in _LABELLED or previous in ("=", "+", "-"):
        return True
    numeral = letter == "I" and previous.isalpha()
    unit = letter in "CFK" and previous[-1:].isdigit()
    return (numeral or unit) and not initial_next
