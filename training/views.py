from dataclasses import fields

from django.core.paginator import Paginator
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from accounts.forms import refusal_on
from annotation.annotations.models import Revision
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from jobs.views import control
from training.archive import zipped
from training.chart import loss_chart
from training.forms import RunForm, SettingsForm
from training.starting import start_run

PAGE = 25


@requires(Role.ML)
def runs(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = RunForm(request.POST or None, project=project)
    settings_form = SettingsForm(request.POST or None)
    if form.is_valid() and settings_form.is_valid():
        with refusal_on(form):
            started = start_run(
                project=project,
                method=form.cleaned_data["method"],
                model=form.chosen_model,
                snapshot=form.cleaned_data["snapshot"],
                config=settings_form.config,
                seed=settings_form.chosen_seed,
                by=request.user,
            )
            return redirect(started)
    newest_first = project.runs.select_related("job").order_by("-pk")
    page = Paginator(newest_first, PAGE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "settings_form": settings_form,
        "has_annotations": Revision.objects.counting().filter(annotation__project=project).exists(),
        "page": page,
        "is_live": any(each.job.is_active for each in page),
    }
    return render(request, "training/runs.html", context)


@requires(Role.ML)
def run(request: ProjectRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(request.project.runs.select_related("job", "snapshot"), pk=pk)
    if request.method == "POST":
        control(request, run.job)
        return redirect(run)
    config = run.config
    context = {
        "run": run,
        "job": run.job,
        "evaluations": run.evaluations.select_related("job").order_by("pk"),
        "chart": loss_chart(run.losses, steps=config.steps_for(run.example_count)),
        "settings": {each.metadata["label"]: getattr(config, each.name) for each in fields(config)},
    }
    return render(request, "training/run.html", context)


@requires(Role.ML)
def download(request: ProjectRequest, pk: int) -> StreamingHttpResponse:
    run = get_object_or_404(request.project.runs.exclude(folder=""), pk=pk)
    disposition = content_disposition_header(True, f"{run.model_name}.zip")
    return StreamingHttpResponse(
        zipped(run.folder),
        content_type="application/zip",
        headers={"Content-Disposition": disposition},
    )
