"""The pages at a crowd's link: starting, waiting, the code, and resuming in another browser.

Only a POST takes a place or uses up a link, so a link preview or a prefetch does neither. The
cookie is set before that POST, so that a reply which is lost on the way locks nobody out.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from accounts.secrets import new_secret
from annotation.models.crowd import Crowd, CrowdWorker
from annotation.services.crowd import arrivals
from annotation.services.crowd.progress import advance, check_in
from annotation.services.notes import unread
from annotation.web.crowd.cookies import browser_secret, remember_browser
from refusals import Refusal

View = Callable[..., HttpResponse]


def for_workers(view: View) -> View:
    """Turn away anyone who is signed in, and refuse on a page that leads to no sign-in."""

    @login_not_required
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            if request.user.is_authenticated:
                raise Refusal(
                    f"This link is for crowd workers, and you are signed in as {request.user}. "
                    "Open it in a private window, or sign out first."
                )
            return view(request, **arguments)
        except Refusal as refusal:
            return render(request, "crowd/refusal.html", {"refusal": refusal}, status=409)

    return guarded


@for_workers
def link(request: HttpRequest, key: str) -> HttpResponse:
    crowds = Crowd.objects.filter(round__project__is_deleted=False)
    crowd = crowds.select_related("round__project").filter(key=key).first()
    if crowd is None:
        refusal = "There is no study at this address. Open it from the platform again."
        return render(request, "crowd/refusal.html", {"refusal": refusal}, status=404)
    slug, values = crowd.round.project.slug, request.GET.getlist(crowd.id_parameter)
    secret = browser_secret(request, slug) or new_secret()

    # A browser that has started needs no id.
    platform_id = arrivals.read_id(crowd, values) if values else None
    if worker := arrivals.worker_in(crowd, secret, platform_id):
        return _show_standing(request, worker)

    platform_id = arrivals.read_id(crowd, values)
    if request.method == "POST":
        arrivals.start(crowd, platform_id, _kept_secret(request, slug))
        return redirect("annotate", slug)
    arrivals.check_can_start(crowd, platform_id, secret)
    context = {"crowd": crowd, "platform_id": platform_id}
    return remember_browser(render(request, "crowd/start.html", context), slug, secret)


@for_workers
def resume(request: HttpRequest, secret: str) -> HttpResponse:
    worker = arrivals.find_resumable(secret)
    slug = worker.annotator.project.slug
    if request.method == "POST":
        return redirect(arrivals.resume(secret, _kept_secret(request, slug)).crowd.path)
    response = render(request, "crowd/resume.html", {"worker": worker})
    return remember_browser(response, slug, browser_secret(request, slug) or new_secret())


def _kept_secret(request: HttpRequest, slug: str) -> str:
    if secret := browser_secret(request, slug):
        return secret
    raise Refusal("This study needs cookies. Allow them for this site, and open the link again.")


def _show_standing(request: HttpRequest, worker: CrowdWorker) -> HttpResponse:
    check_in(worker)
    has_chain = advance(worker, waits="finish" not in request.POST)
    # The waiting page asks again and again, and can take in nothing but itself.
    if "HX-Request" in request.headers and (has_chain or worker.has_ended):
        return HttpResponseClientRefresh()
    project, user = worker.crowd.round.project, worker.annotator.user
    if has_chain:
        return redirect("annotate", project.slug)
    if request.method == "POST":
        return redirect(worker.crowd.path)
    context = {
        "worker": worker,
        "chains": worker.annotator.annotations.filter(round=worker.crowd.round).count(),
        "has_notes": bool(user and user.is_active and unread(project, user).exists()),
    }
    return render(request, "crowd/code.html" if worker.has_ended else "crowd/wait.html", context)
