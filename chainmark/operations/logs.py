"""Every line of the log names its request and holds no secret."""

import logging
import re
import time
from collections.abc import Callable
from contextvars import ContextVar
from uuid import uuid4

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

logger = logging.getLogger("chainmark.requests")
# Never reset, since Django logs some failures after the last middleware has returned.
request_id = ContextVar("request_id", default="-")

SECRETS = re.compile(
    r"""
      (?P<link> /(?:join|setup|accounts/reset|crowd(?:/resume)?)/ ) [\w-]+
    | (?P<password> ://[^/\s:@]*: ) [^/\s]+ (?=@)
    | (?P<token> \b(?:cm|hf)_ ) [A-Za-z0-9]{20,}
    | (?P<header> \bBearer\s ) [^\s'"]+
    """,
    re.VERBOSE,
)


class Formatter(logging.Formatter):
    """It reads the whole line, since a traceback may quote an address or a header."""

    def format(self, record: logging.LogRecord) -> str:
        record.request_id = request_id.get()
        return SECRETS.sub(lambda found: f"{found[found.lastgroup or 0]}…", super().format(record))


def log_requests(get_response: Handler) -> Handler:
    """Give each request an id, or keep the proxy's, and send it back as X-Request-ID."""

    def middleware(request: HttpRequest) -> HttpResponse:
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id.set(given if re.fullmatch(r"[\w-]{8,64}", given, re.ASCII) else uuid4().hex)
        began = time.monotonic()
        response = get_response(request)
        response["X-Request-ID"] = request_id.get()
        # The path is quoted, so that it cannot forge a line. A query may hold a sign-in's code.
        took = (time.monotonic() - began) * 1000
        logger.info("%s %r %s %.0f ms", request.method, request.path, response.status_code, took)
        return response

    return middleware
