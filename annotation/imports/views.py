from contextlib import closing

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.forms import refusal_on
from annotation.formats.reading.source import Source
from annotation.formats.reading.workbooks import is_workbook
from annotation.imports.forms import HoldOutForm, OptionsForm, UploadForm, query_of
from annotation.imports.report import Report
from annotation.imports.starting import start_import
from annotation.imports.survey import Survey, open_source
from annotation.imports.uploads import keep_upload
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from annotation.questions.holding_out import hold_out
from annotation.questions.leaks import leaked_ids
from annotation.questions.models import Split
from annotation.text.counts import counted
from jobs.views import control

# The preview is made within its request. A job can check the rest.
PREVIEW_ROWS = 2_500
RECENT_IMPORTS = 20


@requires(Role.LEAD, Role.ML)
def upload(request: ProjectRequest) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusal_on(form):
            kept = keep_upload(project=request.project, file=form.cleaned_data["file"])
            return redirect("import_preview", request.project.slug, kept.pk)
    imports = request.project.imports.select_related("job").order_by("-pk")[:RECENT_IMPORTS]
    return render(request, "imports/upload.html", {"form": form, "imports": imports})


@requires(Role.LEAD, Role.ML)
def preview(request: ProjectRequest, pk: int) -> HttpResponse:
    kept = request.project.uploads.filter(pk=pk).first()
    if kept is None:
        messages.info(request, "That file has been imported, or is no longer kept.")
        return redirect("import", request.project.slug)

    source: Source | None = None
    report: Report | None = None
    with kept.file.open("rb") as file:
        form = OptionsForm(
            request.POST or request.GET,
            is_workbook=is_workbook(file.file),
            kind=request.project.kind,
        )
        if form.is_valid():
            options = form.options()
            if request.method == "POST":
                options.dry_run = "dry_run" in request.POST
                return redirect(
                    start_import(
                        project=request.project, file=kept, by=request.user, **dict(options)
                    )
                )
            with refusal_on(form):
                source = open_source(file.file, kept.name, options)
                form.offer_columns(source)
                with closing(Survey(source, request.project, options)) as survey:
                    report = survey.run(most=PREVIEW_ROWS)
    context = {"upload": kept, "form": form, "source": source, "report": report}
    context["is_partial"] = bool(report and report.rows == PREVIEW_ROWS)
    return render(request, "imports/preview.html", context)


@requires(Role.LEAD, Role.ML)
def job(request: ProjectRequest, pk: int) -> HttpResponse:
    started = get_object_or_404(request.project.imports.select_related("job"), pk=pk)
    if request.method == "POST":
        control(request, started.job)
        return redirect(started)
    context = {"import": started, "job": started.job, "report": started.report}
    return render(request, "imports/job.html", context | {"query": query_of(started.options)})


@requires(Role.LEAD, Role.ML)
def holding_out(request: ProjectRequest) -> HttpResponse:
    project, form = request.project, HoldOutForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            share, seed = form.cleaned_data["share"] / 100, form.cleaned_data["seed"]
            if moved := hold_out(project=project, share=share, seed=seed):
                messages.success(request, f"Moved {counted(moved, 'question')} to the test split.")
            else:
                messages.info(request, "The test split has that share already.")
            return redirect("hold_out", project.slug)
    context = {
        "form": form,
        "train": project.questions.filter(split=Split.TRAIN).count(),
        "test": project.questions.filter(split=Split.TEST).count(),
        "trained_on": project.questions.filter(was_trained_on=True).count(),
        "leaked": len(leaked_ids(project)),
    }
    return render(request, "imports/hold_out.html", context)
