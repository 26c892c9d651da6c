"""Secrets that travel in a link. Only their hashes are stored."""

import hashlib
from secrets import token_urlsafe


def new_secret() -> str:
    return token_urlsafe(32)


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
