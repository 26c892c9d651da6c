from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from accounts.refusal import Refusal


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Require a sign-in everywhere, without htmx swapping the sign-in page into a panel."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        page = request.headers.get("HX-Current-URL")
        if page is None:
            return super().handle_no_permission(request, view_func)
        path = urlsplit(page)._replace(scheme="", netloc="", fragment="").geturl()
        return HttpResponseClientRedirect(redirect_to_login(path).url, status=401)


class RefusalMiddleware(MiddlewareMixin):
    """Turn a refused action into a message on the page that asked for it."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refusal):
            return None
        origin = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, str(exception))
            if "HX-Request" in request.headers:
                return HttpResponseClientRedirect(origin, status=409)
            return redirect(origin)
        return render(request, "refusal.html", {"refusal": exception}, status=409)
