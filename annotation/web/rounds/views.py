"""Making rounds, watching them and steering them."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation.models.projects import Role
from annotation.models.rounds import Round, Skip
from annotation.rules.wording import counted
from annotation.services import assignments
from annotation.services.assignments import with_progress
from annotation.services.qualifications import candidates_of
from annotation.services.quality.metrics import cached_metrics
from annotation.services.review.queue import queue_sizes
from annotation.services.review.writes import reassign_stranded
from annotation.services.rounds import writes as lifecycle
from annotation.services.rounds import writes as planning
from annotation.services.rounds.diagnostics import outlook_of
from annotation.services.rounds.sampling import ChainSample, sample_chains
from annotation.services.suggestions.writes import coverage_of
from annotation.web.access import ProjectRequest, requires
from annotation.web.pagination import page_of
from annotation.web.quality.views import metrics_context
from annotation.web.rounds.forms import (
    ChainSampleForm,
    ItemsForm,
    ReleaseForm,
    RoundForm,
    StudyPlanForm,
)
from refusals.forms import cleaned, refusal_on

USUAL_PASS_SCORE = 75


@requires(Role.LEAD)
def rounds(request: ProjectRequest) -> HttpResponse:
    return render(
        request, "rounds/list.html", {"rounds": with_progress(request.project.rounds.all())}
    )


@requires(Role.LEAD)
def round(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(with_progress(request.project.rounds.all()), pk=pk)
    leased = round.assignments.filter(is_done=False, leased_until__gt=timezone.now())
    held = leased.filter(is_reserved=False)
    skipped = round.skips.values_list("reason").annotate(Count("pk")).order_by("reason")
    context = {
        "round": round,
        "outlook": outlook_of(round),
        "coverage": coverage_of(round),
        "leases": held.select_related("annotator__user", "chain__question").order_by("position"),
        "skips": [(Skip.Reason(reason), size) for reason, size in skipped],
        "reports": round.notes.filter(is_draft=True).select_related("annotator__user"),
    }
    if round.is_qualification:
        context["candidates"] = candidates_of(round)
    else:
        sizes = queue_sizes(round.annotations.all())
        waiting = sum(sizes.values())
        context |= {"waiting": waiting, "urgent": waiting - sizes["sampled"]}
        context |= metrics_context(round, cached_metrics)
    return render(request, "rounds/round.html", context)


@requires(Role.LEAD)
@require_POST
def move(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    lifecycle.set_state(round, request.POST.get("state", ""))
    messages.success(request, f"{round} is {round.state}.")
    return redirect(round)


@requires(Role.LEAD)
@require_POST
def release(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    holder = cleaned(ReleaseForm(request.POST))["annotator"]
    held = round.assignments.filter(annotator=holder) if holder else round.assignments.all()
    released = assignments.release(held)
    messages.success(request, f"Released {counted(released, 'lease')}. What was typed is kept.")
    return redirect(round)


@requires(Role.LEAD)
@require_POST
def drop_stuck(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    dropped = lifecycle.drop_stuck(round, by=request.user)
    messages.success(request, f"Dropped {counted(dropped, 'assignment')} from {round}.")
    return redirect(round)


@requires(Role.LEAD)
@require_POST
def reassign(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    freed = reassign_stranded(round, by=request.user)
    messages.success(request, f"Freed {counted(freed, 'assignment')} for other annotators.")
    return redirect(round)


@requires(Role.LEAD)
def skips(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    rows = round.skips.select_related("annotator__user", "chain__question")
    if (reason := request.GET.get("reason")) in Skip.Reason.values:
        rows = rows.filter(reason=reason)
    context = {"round": round, "page": page_of(request, rows, "-pk")}
    return render(request, "rounds/skips.html", context)


@requires(Role.LEAD)
def new_round(request: ProjectRequest) -> HttpResponse:
    project = request.project
    kind = Round.Kind.BATCH if project.rounds.exists() else Round.Kind.PILOT
    form = RoundForm(request.POST or None, instance=Round(project=project, kind=kind))
    choice = ChainSampleForm(request.POST or None, project=project)
    if form.is_valid() and choice.is_valid():
        with refusal_on(form):
            chains = sample_chains(project, ChainSample(**choice.cleaned_data))
            team = form.cleaned_data["team"]
            return redirect(planning.create_round(form.instance, chains=chains, team=team))
    return render(request, "rounds/new.html", {"form": form, "choice": choice})


@requires(Role.LEAD)
def new_qualification(request: ProjectRequest) -> HttpResponse:
    round = Round(
        project=request.project, kind=Round.Kind.QUALIFICATION, pass_score=USUAL_PASS_SCORE
    )
    form, items = RoundForm(request.POST or None, instance=round), ItemsForm(request.POST or None)
    if form.is_valid() and items.is_valid():
        with refusal_on(form):
            team = form.cleaned_data["team"]
            return redirect(planning.create_qualification(round, team=team, **items.cleaned_data))
    return render(request, "rounds/new_qualification.html", {"form": form, "items": items})


@requires(Role.LEAD)
def study_plan(request: ProjectRequest) -> HttpResponse:
    form = StudyPlanForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            first, *_ = planning.create_study_plan(request.project, **form.cleaned_data)
            messages.success(request, f"The rounds are drafted. Open {first} to begin.")
            return redirect("rounds", request.project.slug)
    return render(request, "rounds/study_plan.html", {"form": form})


@requires(Role.LEAD)
def round_settings(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    form = RoundForm(request.POST or None, instance=round)
    if form.is_valid():
        with refusal_on(form):
            planning.change_round(round, team=form.cleaned_data["team"])
            return redirect(round)
    return render(request, "rounds/settings.html", {"form": form, "round": round})


@requires(Role.LEAD)
@require_POST
def delete(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    planning.delete_round(round, by=request.user)
    messages.success(request, f"{round} is deleted. Its chains are free for another round.")
    return redirect("rounds", request.project.slug)
