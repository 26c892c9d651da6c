"""Personal API tokens."""

from datetime import timedelta

from accounts.models import Token, User


def make_token(user: User, *, name: str, life: timedelta | None = None) -> str:
    """Return the token itself, which cannot be shown again. With no `life`, it never expires."""
    _, secret = Token.objects.create(user=user, name=name, expiry=life)  # type: ignore[no-untyped-call]
    return str(secret)


def revoke_token(user: User, key: str) -> None:
    user.auth_token_set.filter(token_key=key).delete()
