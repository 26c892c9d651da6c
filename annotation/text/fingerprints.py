"""Short keys by which the same question, chain or annotation is known again."""

import hashlib
import json
import unicodedata
from collections.abc import Sequence


def fingerprint(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=16).hexdigest()


def question_fingerprint(text: str, choices: Sequence[str]) -> str:
    return fingerprint(*map(_folded, [text, *choices]))


def chain_fingerprint(model: str, answer: str, steps: Sequence[str]) -> str:
    return fingerprint(model, answer, list(steps))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())
