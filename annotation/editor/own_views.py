"""An annotator's own work, looked back on."""

from uuid import UUID

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.annotations.models import Revision
from annotation.browse.paging import page_of
from annotation.editor.drafts import drafts_of
from annotation.gold.models import Result
from annotation.notes.reading import visible_notes
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role


@requires(Role.ANNOTATOR)
def my_work(request: ProjectRequest) -> HttpResponse:
    project, user = request.project, request.user
    drafts = drafts_of(project, user).filter(Q(annotation__isnull=False) | Q(work__isnull=False))
    rows = drafts.select_related("annotation", "annotator__project")
    results = Result.objects.filter(round__project=project, annotator__user=user)
    context = {
        "page": page_of(request, rows, "-is_pending", "-pk"),
        "results": results.select_related("round").order_by("pk"),
    }
    return render(request, "editor/my_work.html", context)


@requires(Role.ANNOTATOR)
def reviewed_work(request: ProjectRequest, key: UUID) -> HttpResponse:
    project, user = request.project, request.user
    draft = get_object_or_404(drafts_of(project, user).exclude(annotation=None), key=key)
    revisions = Revision.objects.filter(annotation__draft=draft).order_by("number")
    notes = visible_notes(project, user, is_lead=False).filter(annotation=draft.annotation)
    context = {
        "draft": draft,
        "own": revisions.filter(author=user).last(),
        "latest": revisions.last(),
        "notes": notes.select_related("author", "review").order_by("pk"),
    }
    return render(request, "editor/reviewed.html", context)
