"""Reading feedback, and replying to it."""

from typing import Any

from django.db.models import OuterRef, Q
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.forms import refusal_on
from annotation.browse.paging import page_among
from annotation.editor.models import Draft
from annotation.notes.forms import NoteFilters, TextForm
from annotation.notes.models import Note, Receipt
from annotation.notes.reading import mark_read, unread, visible_notes
from annotation.notes.sending import reply
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Annotator, Role
from annotation.review.models import Verdict
from annotation.rounds.progress import count_of

# All that a note's heading is made of.
HEADING = ["author", "annotator__user", "round", "review", "annotation__chain__question"]


@requires(Role.ANNOTATOR, Role.LEAD)
def inbox(request: ProjectRequest) -> HttpResponse:
    project, is_lead = request.project, Role.LEAD in request.roles
    visible = visible_notes(project, request.user, is_lead=is_lead)
    threads, filters = visible.filter(parent=None), None
    if is_lead:
        filters = NoteFilters(request.GET, project)
        threads = filters.apply(threads)
    news = unread(project, request.user).values_list(Coalesce("note__parent", "note"), flat=True)
    receipts = Receipt.objects.filter(note=OuterRef("pk"))
    rows = Note.objects.select_related(*HEADING).annotate(
        is_news=Q(pk__in=news),
        sent_count=count_of(receipts),
        read_count=count_of(receipts.exclude(read_at=None)),
        reply_count=count_of(visible.filter(parent=OuterRef("pk"))),
    )
    in_order = threads.alias(is_news=Q(pk__in=news)).order_by(
        "-is_news", "-is_draft", "-created_at"
    )
    page = page_among(request, in_order.values_list("pk", flat=True), rows)
    context = {"page": page, "filters": filters, "is_filtered": filters and filters.has_changed()}
    return render(request, "notes/inbox.html", context)


@requires(Role.ANNOTATOR, Role.LEAD)
def note(request: ProjectRequest, pk: int) -> HttpResponse:
    project, user = request.project, request.user
    visible = visible_notes(project, user, is_lead=Role.LEAD in request.roles)
    note = get_object_or_404(visible.select_related(*HEADING), pk=pk, parent=None)
    if note.is_draft:
        return redirect("edit_report", project.slug, pk)

    replies = visible.filter(parent=note).select_related("author", "annotator__user")
    conversations: dict[Annotator | None, list[Note]] = {
        annotator: [] for annotator in _opens_conversation(request, note)
    }
    for each in replies.prefetch_related("receipts").order_by("pk"):
        conversations.setdefault(each.annotator, []).append(each)

    form, wanted = TextForm(request.POST or None), request.POST.get("annotator")
    partner = next((each for each in conversations if each and str(each.pk) == wanted), None)
    if form.is_valid() and partner:
        with refusal_on(form):
            reply(note, annotator=partner, by=user, **form.cleaned_data)
            return redirect(note)

    mark_read(note, user)
    context = {
        "note": note,
        "conversations": conversations.items(),
        "form": form,
        "partner": partner,
        "receipts": note.receipts.select_related("user").order_by("user__username"),
        **_about(request, note),
    }
    return render(request, "notes/note.html", context)


def _opens_conversation(request: ProjectRequest, note: Note) -> list[Annotator]:
    """Whose conversation this person can write in before anyone has."""
    if note.annotator:
        return [note.annotator]
    has_it = note.receipts.filter(user=request.user).exists()
    return list(request.project.annotators.filter(user=request.user)) if has_it else []


def _about(request: ProjectRequest, note: Note) -> dict[str, Any]:
    if (annotation := note.annotation) is None:
        return {}
    revision = note.review.revision if note.review else annotation.latest
    is_corrected = note.review is not None and note.review.verdict == Verdict.CORRECTED
    return {
        "revision": revision,
        "before": annotation.revisions.get(number=revision.number - 1) if is_corrected else None,
        "draft": Draft.objects.filter(annotation=annotation, annotator__user=request.user).first(),
    }
