"""A lead's pages for a round's crowd."""

from io import BytesIO

from django.contrib import messages
from django.db.models import Q
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.models import User
from accounts.sessions import secret_to_show, show_link_once
from annotation.models.crowd import Crowd, CrowdWorker
from annotation.models.projects import Role
from annotation.services.crowd.pay import export_workers, records_of, workers_of
from annotation.services.crowd.writes import crowd_of, make_resume_link, save_crowd, stop_worker
from annotation.services.rounds.quota import places_left, shortfall
from annotation.web.access import ProjectRequest, requires
from annotation.web.crowd.forms import CrowdForm
from annotation.web.pagination import page_of
from refusals.forms import refusal_on


@requires(Role.LEAD)
def crowd(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    if (crowd := crowd_of(round)) is None:
        return redirect("crowd_settings", request.project.slug, pk)
    search = request.GET.get("search", "").replace("\0", "").strip()[:100]
    matches = Q(platform_id__icontains=search) | Q(annotator__pseudonym=search)
    page = page_of(request, workers_of(crowd).filter(matches), "-pk")
    context = {
        "crowd": crowd,
        "round": round,
        "search": search,
        "page": page,
        "records": records_of(crowd, list(page)),
        "places_left": places_left(crowd),
        "shortfall": shortfall(crowd),
    }
    return render(request, "crowd/crowd.html", context)


@requires(Role.LEAD)
def crowd_settings(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    form = CrowdForm(request.POST or None, instance=crowd_of(round))
    if form.is_valid():
        with refusal_on(form):
            return redirect(save_crowd(round, by=request.user, **form.cleaned_data))
    return render(request, "crowd/settings.html", {"form": form, "round": round})


@requires(Role.LEAD)
@require_POST
def switch(request: ProjectRequest, pk: int) -> HttpResponse:
    crowd = save_crowd(_find(request, pk).round, by=request.user, is_open="open" in request.POST)
    closed = "The link is closed. Those who have started can finish."
    messages.success(request, "The link is open." if crowd.is_open else closed)
    return redirect(crowd)


@requires(Role.LEAD)
def download(request: ProjectRequest, pk: int) -> FileResponse:
    return workers_file(_find(request, pk), by=request.user)


def workers_file(crowd: Crowd, *, by: User) -> FileResponse:
    name = f"{crowd.round.project.slug}-round-{crowd.round_id}-workers.csv"
    return FileResponse(BytesIO(export_workers(crowd, by=by)), as_attachment=True, filename=name)


@requires(Role.LEAD)
@never_cache
def worker(request: ProjectRequest, pk: int) -> HttpResponse:
    worker = get_object_or_404(CrowdWorker, pk=pk, annotator__project=request.project)
    if "resume" in request.POST:
        return show_link_once(request, make_resume_link(worker, by=request.user))
    if "stop" in request.POST:
        stop_worker(worker, by=request.user)
        messages.success(request, f"{worker} is stopped. Their work stays.")
        return redirect(request.path)
    [record] = records_of(worker.crowd, [worker])
    context = {"worker": worker, "record": record, "link": secret_to_show(request)}
    return render(request, "crowd/worker.html", context)


def _find(request: ProjectRequest, round_id: int) -> Crowd:
    if crowd := crowd_of(get_object_or_404(request.project.rounds, pk=round_id)):
        return crowd
    raise Http404
