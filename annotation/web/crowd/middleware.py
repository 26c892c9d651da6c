from typing import Any, NoReturn

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from annotation.services.crowd.arrivals import current_worker
from annotation.services.crowd.progress import advance, check_in
from annotation.web.crowd.cookies import browser_secret
from annotation.web.editor.screens import leave_for
from annotation.web.editor.workspace import refuses_in_place
from refusals import Refusal

# A qualification's result shows its answers, which a worker could pass on to the next.
NOT_FOR_WORKERS = {"overview", "result"}
OPEN_AFTER_THE_END = {"inbox", "note"}


class CrowdWorkerMiddleware(MiddlewareMixin):
    """Let a crowd worker's cookie stand for a sign-in, on the pages of their project alone.

    Everywhere else, such as at tokens, passwords and invitations, they are not signed in.
    """

    def process_view(
        self, request: Any, view: Any, arguments: Any, named: dict[str, Any]
    ) -> HttpResponseBase | None:
        slug = named.get("slug", "")
        secret = browser_secret(request, slug)
        if not secret or request.user.is_authenticated:
            return None
        if (worker := current_worker(slug, secret)) is None:
            return None
        user, page = worker.annotator.user, request.resolver_match.url_name
        if not (user and user.is_active):
            return leave_for(request, worker.crowd.path)
        request.user = user
        check_in(worker)
        if page in NOT_FOR_WORKERS:
            return leave_for(request, reverse("annotate", args=[slug]))
        if page == "annotate" and not advance(worker):
            return leave_for(request, worker.crowd.path)
        if worker.has_ended and page not in OPEN_AFTER_THE_END:
            is_from_editor = request.method == "POST" and "key" in named
            return _refuse(request) if is_from_editor else leave_for(request, worker.crowd.path)
        return None


@refuses_in_place
def _refuse(request: HttpRequest) -> NoReturn:
    raise Refusal("Your part in this study has ended. Go on to get your code.")
