"""Prompts and replies as tokens. Training and the engines must agree on it, so both ask here."""

from collections.abc import Sequence
from typing import Any

Tokens = list[int]

_MARK = "MESSAGE_GOES_HERE"


class Framing:
    """A chat model gets a prompt as one message, in its own template."""

    def __init__(self, tokenizer: Any, *, is_seq2seq: bool) -> None:
        self._tokenizer = tokenizer
        self.is_chat = bool(tokenizer.chat_template)
        self._head: Tokens = []
        self._tail: Tokens = []
        if self.is_chat:
            chat = [{"role": "user", "content": _MARK}]
            framed = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
            halves = framed.split(_MARK, 1)
            self._head, self._tail = tokenizer(halves, add_special_tokens=False).input_ids
        # A plain causal model's reply goes on from "A:".
        self._space = "" if is_seq2seq or self.is_chat else " "

    def prompts(self, texts: Sequence[str]) -> list[Tokens]:
        bodies = self._as_text(texts, add_special_tokens=not self.is_chat)
        return [[*self._head, *body, *self._tail] for body in bodies]

    def replies(self, texts: Sequence[str]) -> list[Tokens]:
        """Without the token that ends one."""
        return self._as_text([self._space + text for text in texts], add_special_tokens=False)

    def _as_text(self, texts: Sequence[str], **options: Any) -> list[Tokens]:
        """A question that holds "<|im_end|>" must not end its message."""
        if not texts:
            return []
        return list(self._tokenizer(list(texts), split_special_tokens=True, **options).input_ids)
