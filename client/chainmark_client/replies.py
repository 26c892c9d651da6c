"""Reading a reply, and telling Chainmark's own from anything else that may answer."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import IO, Any

import httpx

from chainmark_client.errors import ApiError, ChainmarkError, UnexpectedReply

_QUOTED_CHARACTERS = 200


def read_json(reply: httpx.Response) -> Any:
    if reply.is_success and reply.headers.get("Content-Disposition", "").startswith("attachment"):
        raise ValueError(f"{reply.url.path} is a file. Save it with download().")
    reply.read()
    if reply.status_code == httpx.codes.NO_CONTENT:
        return None
    if reply.is_success:
        with suppress(ValueError):
            return reply.json()
    raise _error_of(reply)


def read_file(reply: httpx.Response, file: IO[bytes]) -> None:
    # No download is a web page, but a proxy's sign-in form is, and comes with a 200.
    if not reply.is_success or reply.headers.get("Content-Type", "").startswith("text/html"):
        reply.read()
        raise _error_of(reply)
    # An earlier try may have written a part.
    file.seek(0)
    file.truncate()
    for piece in reply.iter_bytes():
        file.write(piece)


def unexpected(reply: httpx.Response) -> UnexpectedReply:
    if reply.has_redirect_location:
        said = f"a redirect to {without_query(reply.url.join(reply.headers['Location']))}"
    else:
        words = " ".join(re.sub(r"<[^<>]*>", " ", reply.text[:10_000]).split())
        said = repr(words[:_QUOTED_CHARACTERS])
    return UnexpectedReply(
        f"The reply from {without_query(reply.url)} is not from Chainmark's API: "
        f"{reply.status_code} {reply.reason_phrase}, {said}. "
        "Check the site's address, with its scheme and prefix, and any proxy in front of it.",
        status=reply.status_code,
        retry_after=_retry_after(reply),
    )


def without_query(url: httpx.URL) -> str:
    """For messages, since the query of a link to a stored file may be a secret."""
    return str(url.copy_with(query=None))


def _error_of(reply: httpx.Response) -> ChainmarkError:
    with suppress(ValueError):
        match reply.json():
            case {"error": {"code": str(code), "message": str(message), "details": list(details)}}:
                status, wait = reply.status_code, _retry_after(reply)
                return ApiError(
                    message, status=status, code=code, details=details, retry_after=wait
                )
    return unexpected(reply)


def _retry_after(reply: httpx.Response) -> float | None:
    """The header holds either seconds or a date."""
    value = reply.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    try:
        return max((parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds(), 0)
    except (TypeError, ValueError):
        return None
