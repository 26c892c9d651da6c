"""The page for a request that has failed. It needs no database."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from accounts.outages import outage_behind


def server_error(request: HttpRequest) -> HttpResponse:
    # Django calls this while it handles the error, and does not pass it.
    outage = outage_behind(sys.exception())
    page = render_to_string("500.html", {"outage": outage})
    return HttpResponse(page, status=outage.status if outage else 500)
