"""The pages that make a round, and that change its set-up."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.forms import refusal_on
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from annotation.rounds import planning
from annotation.rounds.choosing import Choice, choose_chains
from annotation.rounds.forms import ChoiceForm, ItemsForm, RoundForm, StudyPlanForm
from annotation.rounds.models import Round

USUAL_PASS_SCORE = 75


@requires(Role.LEAD)
def new_round(request: ProjectRequest) -> HttpResponse:
    project = request.project
    kind = Round.Kind.BATCH if project.rounds.exists() else Round.Kind.PILOT
    form = RoundForm(request.POST or None, instance=Round(project=project, kind=kind))
    choice = ChoiceForm(request.POST or None, project=project)
    if form.is_valid() and choice.is_valid():
        with refusal_on(form):
            chains = choose_chains(project, Choice(**choice.cleaned_data))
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
