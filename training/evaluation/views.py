from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.forms import refusal_on
from annotation.browse.paging import page_of
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from jobs.views import control
from training.evaluation.forms import EvaluationForm
from training.evaluation.starting import start_evaluation


@requires(Role.ML)
def evaluate(request: ProjectRequest, pk: int) -> HttpResponse:
    run, form = get_object_or_404(request.project.runs, pk=pk), EvaluationForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            return redirect(start_evaluation(run=run, by=request.user, **form.arguments))
    return render(request, "evaluation/new.html", {"form": form, "run": run})


@requires(Role.ML)
def evaluation(request: ProjectRequest, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(request.project.evaluations.select_related("job", "run"), pk=pk)
    if request.method == "POST":
        control(request, evaluation.job)
        return redirect(evaluation)
    trials = evaluation.trials.select_related("question")
    context = {
        "evaluation": evaluation,
        "job": evaluation.job,
        "page": page_of(request, trials, "pk") if evaluation.report else None,
    }
    return render(request, "evaluation/report.html", context)
