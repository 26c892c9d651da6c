"""Reading the guidelines, and changing them."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models.guidelines import Example, Guidelines
from annotation.models.projects import Annotator, Role
from annotation.rules.text.diff import changed_lines
from annotation.services import guidelines as publishing
from annotation.web.access import ProjectRequest, requires
from annotation.web.annotations.views import find_annotation
from annotation.web.guidelines.forms import GuidelinesForm, PinForm
from annotation.web.rendering.guidelines import render_guidelines
from refusals.forms import refusal_on


@requires(Role.ANNOTATOR, Role.LEAD)
def guidelines(request: ProjectRequest) -> HttpResponse:
    """The latest, with what changed since the reader's last."""
    latest = request.project.guidelines.latest()
    if reader := _yet_to_read(latest).filter(user=request.user).first():
        return _show(request, latest, must_read=True, **_news(latest, reader.guidelines_read))
    return _show(request, latest)


@requires(Role.ANNOTATOR, Role.LEAD)
def one_version(request: ProjectRequest, number: int) -> HttpResponse:
    asked = get_object_or_404(request.project.guidelines, number=number)
    return _show(request, asked, **_news(asked, number - 1))


@requires(Role.ANNOTATOR)
@require_POST
def read(request: ProjectRequest, number: int) -> HttpResponse:
    version = get_object_or_404(request.project.guidelines, number=number)
    publishing.mark_read(request.project.annotators.get(user=request.user), version.number)
    return redirect("annotate", request.project.slug)


@requires(Role.LEAD)
def edit(request: ProjectRequest) -> HttpResponse:
    project, data = request.project, request.POST.copy()
    latest = project.guidelines.latest()
    form = GuidelinesForm(data or None, initial={"text": latest.text, "based_on": latest.number})
    if form.is_valid() and "preview" not in data:
        with refusal_on(form):
            version = publishing.publish(project, by=request.user, **form.cleaned_data)
            messages.success(request, f"Version {version.number} is published.")
            return redirect("guidelines", project.slug)
        # The lead has now been told of any newer version, and may replace it.
        data["based_on"] = str(latest.number)
    context = {"form": form, "html": render_guidelines(data.get("text", latest.text))}
    return render(request, "guidelines/edit.html", context)


@requires(Role.LEAD)
def pin(request: ProjectRequest, pk: int) -> HttpResponse:
    annotation, form = find_annotation(request, pk), PinForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            version = publishing.pin(annotation, by=request.user, **form.cleaned_data)
            messages.success(request, f"It is an example in version {version.number}.")
            return redirect("guidelines", request.project.slug)
    return render(request, "guidelines/pin.html", {"form": form, "annotation": annotation})


@requires(Role.LEAD)
@require_POST
def unpin(request: ProjectRequest, pk: int) -> HttpResponse:
    example = get_object_or_404(Example, pk=pk, revision__annotation__project=request.project)
    publishing.unpin(request.project, example, by=request.user)
    return redirect("guidelines", request.project.slug)


def _show(request: ProjectRequest, version: Guidelines, **more: Any) -> HttpResponse:
    versions = request.project.guidelines.select_related("author").defer("text")
    latest = versions.latest()
    examples = version.examples.select_related("revision__annotation__chain__question")
    behind = _yet_to_read(latest).filter(hired_for=None)
    context = {
        "version": version,
        "is_latest": version == latest,
        "html": render_guidelines(version.text),
        "examples": examples.order_by("pk"),
        "versions": versions.order_by("-number"),
        "behind": behind.select_related("user").order_by("user__username"),
    }
    return render(request, "guidelines/page.html", context | more)


def _yet_to_read(version: Guidelines) -> QuerySet[Annotator]:
    project = version.project
    members = project.members(Role.ANNOTATOR)
    return project.annotators.filter(user__in=members, guidelines_read__lt=version.number)


def _news(version: Guidelines, since: int) -> dict[str, Any]:
    """What has changed from an earlier version. To a first reader, nothing has."""
    versions = version.project.guidelines.order_by("number")
    if (earlier := versions.filter(number=since).first()) is None:
        return {}
    return {
        "earlier": earlier,
        "news": versions.filter(number__gt=since, number__lte=version.number),
        "changes": changed_lines(earlier.text.splitlines(), version.text.splitlines()),
        "new_examples": set(version.examples.all()) - set(earlier.examples.all()),
    }
