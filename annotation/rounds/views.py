"""Watching rounds, and steering them."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.forms import cleaned
from annotation.browse.paging import page_of
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from annotation.quality.figures import figures_at_hand
from annotation.quality.views import figures_context
from annotation.review.queue import queue_sizes
from annotation.rounds import leases, lifecycle
from annotation.rounds.forms import ReleaseForm
from annotation.rounds.hindrances import hindrances
from annotation.rounds.models import Skip
from annotation.rounds.progress import with_progress
from annotation.text.counts import counted


@requires(Role.LEAD)
def rounds(request: ProjectRequest) -> HttpResponse:
    return render(
        request, "rounds/list.html", {"rounds": with_progress(request.project.rounds.all())}
    )


@requires(Role.LEAD)
def round(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(with_progress(request.project.rounds.all()), pk=pk)
    held = round.assignments.filter(is_done=False, leased_until__gt=timezone.now())
    skipped = round.skips.values_list("reason").annotate(Count("pk")).order_by("reason")
    context = {
        "round": round,
        "hindrances": list(hindrances(round)),
        "leases": held.select_related("annotator__user", "chain__question").order_by("position"),
        "skips": [(Skip.Reason(reason), size) for reason, size in skipped],
        "reports": round.notes.filter(is_draft=True).select_related("annotator__user"),
    }
    if round.is_qualification:
        context["results"] = round.results.select_related("annotator__user").order_by("pk")
    else:
        sizes = queue_sizes(round.annotations.all())
        waiting = sum(sizes.values())
        context |= {"waiting": waiting, "urgent": waiting - sizes["sampled"]}
        context |= figures_context(round, figures_at_hand)
    return render(request, "rounds/round.html", context)


@requires(Role.LEAD)
@require_POST
def move(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    lifecycle.move(round, request.POST.get("state", ""))
    messages.success(request, f"{round} is {round.state}.")
    return redirect(round)


@requires(Role.LEAD)
@require_POST
def release(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    holder = cleaned(ReleaseForm(request.POST))["annotator"]
    held = round.assignments.filter(annotator=holder) if holder else round.assignments.all()
    released = leases.release(held)
    messages.success(request, f"Released {counted(released, 'lease')}. What was typed is kept.")
    return redirect(round)


@requires(Role.LEAD)
def skips(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    rows = round.skips.select_related("annotator__user", "chain__question")
    if (reason := request.GET.get("reason")) in Skip.Reason.values:
        rows = rows.filter(reason=reason)
    context = {"round": round, "page": page_of(request, rows, "-pk")}
    return render(request, "rounds/skips.html", context)
