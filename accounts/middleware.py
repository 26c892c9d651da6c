from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.refusal import Refusal


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Require a sign-in everywhere, without htmx swapping the sign-in page into a panel."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        page = request.headers.get("HX-Current-URL")
        if page is None:
            return super().handle_no_permission(request, view_func)
        sign_in = redirect_to_login(urlsplit(page).path)
        return HttpResponse(status=401, headers={"HX-Redirect": sign_in.url})


class RefusalMiddleware(MiddlewareMixin):
    """Turn a refused action into a message on the page that asked for it."""

    def process_exception(
        self, request: HttpRequest, exception: Exception
    ) -> HttpResponse | HttpResponseRedirect | None:
        if not isinstance(exception, Refusal):
            return None
        origin = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, str(exception))
            return redirect(origin)
        return render(request, "refusal.html", {"refusal": exception}, status=409)
