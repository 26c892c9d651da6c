"""The cookie by which a project knows a crowd worker's browser.

It is no session: it outlasts one, survives a restored backup, and signs nobody in to the site.
"""

import re
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse

LIFE = timedelta(days=365)
_SECRET = re.compile(r"[\w-]{43}", re.ASCII)


def _name(slug: str) -> str:
    return f"chainmark_crowd_{slug}"


def browser_secret(request: HttpRequest, slug: str) -> str | None:
    secret = request.COOKIES.get(_name(slug), "")
    return secret if _SECRET.fullmatch(secret) else None


def remember_browser(response: HttpResponse, slug: str, secret: str) -> HttpResponse:
    response.set_cookie(
        _name(slug),
        secret,
        max_age=LIFE,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        # With "Strict", a browser would leave it out when the platform opens the link.
        samesite="Lax",
    )
    return response
