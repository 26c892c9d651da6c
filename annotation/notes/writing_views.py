"""A lead writes a note, or edits a drafted report."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.forms import refusal_on
from accounts.refusal import Refusal
from annotation.browse.views import find_annotation
from annotation.notes.forms import NoteForm, TextForm
from annotation.notes.models import Note
from annotation.notes.reports import draft_reports
from annotation.notes.sending import discard_draft, send_note
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role


@requires(Role.LEAD)
def new_note(request: ProjectRequest, pk: int | None = None) -> HttpResponse:
    project = request.project
    about = find_annotation(request, pk) if pk is not None else None
    initial = {name: request.GET.get(name) for name in ("annotator", "round")}
    form = NoteForm(request.POST or None, initial=initial, project=project, about=about)
    if form.is_valid():
        with refusal_on(form):
            note = Note(project=project, annotation=about, **form.cleaned_data)
            return redirect(send_note(note, by=request.user))
    return render(request, "notes/new.html", {"form": form, "about": about})


@requires(Role.LEAD)
@require_POST
def make_reports(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    if not draft_reports(round):
        raise Refusal(f"No member has worked in {round} yet.")
    query = {"state": "draft", "round": pk}
    return redirect(reverse("inbox", args=[request.project.slug], query=query))


@requires(Role.LEAD)
def edit_report(request: ProjectRequest, pk: int) -> HttpResponse:
    project = request.project
    note = get_object_or_404(project.notes, pk=pk, parent=None)
    if not note.is_draft and request.method != "POST":
        return redirect(note)
    form = TextForm(request.POST or None, initial={"text": note.text})
    if "discard" in request.POST:
        discard_draft(note, by=request.user)
        return _next_report(request, f"The report for {note.annotator} is discarded.")
    if form.is_valid():
        with refusal_on(form):
            note.text = form.cleaned_data["text"]
            send_note(note, by=request.user)
            return _next_report(request, f"The report is sent to {note.annotator}.")
    return render(request, "notes/report.html", {"form": form, "note": note})


def _next_report(request: ProjectRequest, outcome: str) -> HttpResponse:
    messages.success(request, outcome)
    if waiting := request.project.notes.filter(is_draft=True).order_by("pk").first():
        return redirect("edit_report", request.project.slug, waiting.pk)
    return redirect("inbox", request.project.slug)
