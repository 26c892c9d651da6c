"""A lead's guidelines, which are whole Markdown: lists, links and headings too."""

import re
from collections.abc import Sequence
from typing import Any

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from annotation.web.rendering.code import render_code
from annotation.web.rendering.maths import FORMULA, is_formula, render_formula

_LABEL = re.compile(r"\[(?>[^\[\]]|\[[^\[\]]*+\])*+\]")


def _formula(state: StateInline, silent: bool) -> bool:
    match = FORMULA.match(state.src, state.pos, state.posMax)
    if not (match and is_formula(match)):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = render_formula(match)
    state.pos = match.end()
    return True


def _lone_bracket(state: StateInline, silent: bool) -> bool:
    """Pass a bracket that opens no label. The rule for links would look 100 levels into each."""
    if state.src[state.pos] != "[" or _LABEL.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        state.append_pending("[")
    state.pos += 1
    return True


def _fence(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return render_code(tokens[index].content, tokens[index].info.strip())


# This preset has tables, and shows HTML as text. The policy of the pages would block any image.
_MARKDOWN = MarkdownIt("js-default").disable("image")
_MARKDOWN.inline.ruler.before("escape", "formula", _formula)
_MARKDOWN.inline.ruler.before("link", "lone_bracket", _lone_bracket)
_MARKDOWN.add_render_rule("fence", _fence)


def render_guidelines(markdown: str) -> SafeString:
    html = _MARKDOWN.render(markdown)
    # It aligns a table's columns by inline style, which the policy forbids too.
    return SafeString(re.sub(r'(<t[dh]) style="text-align:(\w+)"', r'\1 class="align-\2"', html))
