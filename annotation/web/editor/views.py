"""The editor, the addresses that its script calls, and an annotator's earlier work."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation.models.annotations import Revision
from annotation.models.editor import Draft
from annotation.models.gold import Result
from annotation.models.projects import Role
from annotation.models.rounds import Assignment
from annotation.services.editor import submit as submitting
from annotation.services.editor.drafts import (
    drafts_of,
    lost_before,
    next_for,
    renew_lease,
    reserve_after,
    save_draft,
)
from annotation.services.notes import visible_notes
from annotation.services.rounds.diagnostics import why_idle
from annotation.web.access import ProjectRequest, requires
from annotation.web.editor.screens import show_draft, show_following, show_reserved
from annotation.web.editor.workspace import (
    read_save,
    refuses_in_place,
    show_converted,
    show_problems,
)
from annotation.web.pagination import page_of
from refusals import Refusal
from refusals.forms import cleaned


class SubmitForm(forms.Form):
    # The key of the reserved chain that the page goes on to without waiting for the reply.
    showing = forms.UUIDField(required=False)


class DisputeForm(forms.Form):
    reason = forms.CharField(required=False)


@requires(Role.ANNOTATOR)
@ensure_csrf_cookie
def annotate(request: ProjectRequest) -> HttpResponse:
    following = next_for(request.project, request.user)
    if following is None:
        reasons = why_idle(request.project.annotators.get(user=request.user))
        return render(request, "editor/idle.html", {"reasons": reasons})
    # The page of an empty queue asks again and again, and has no editor to swap a chain into.
    if request.htmx:
        return HttpResponseClientRefresh()
    if isinstance(following, Draft) and (lost := lost_before(following)):
        messages.warning(request, f"About your last chain: {lost} Your draft is under My work.")
    return show_following(request, following)


@requires(Role.ANNOTATOR)
@ensure_csrf_cookie
def editor(request: ProjectRequest, key: UUID) -> HttpResponse:
    draft = drafts_of(request.project, request.user).filter(key=key).first()
    if draft is None:
        return redirect("annotate", request.project.slug)
    if draft.annotation and not draft.annotation.is_open_to_its_annotator:
        return redirect("reviewed_work", request.project.slug, key)
    return show_draft(request, draft, lost=renew_lease(draft))


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def save(request: ProjectRequest, key: UUID) -> HttpResponse:
    lost = save_draft(request.project, request.user, key, read_save(request))
    return JsonResponse({"message": lost}) if lost else HttpResponse(status=204)


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def convert(request: ProjectRequest, key: UUID) -> HttpResponse:
    draft = drafts_of(request.project, request.user).filter(key=key).first()
    if draft is None:
        raise Refusal("You have skipped this chain, or it is not yours.")
    return show_converted(request, draft.chain)


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def submit(request: ProjectRequest, key: UUID) -> HttpResponse:
    save, given = read_save(request), cleaned(SubmitForm(request.POST))
    outcome = submitting.submit(request.project, request.user, key, save, **given)
    if outcome.problems:
        return show_problems(request, outcome.problems)
    if outcome.shows_reference:
        return show_draft(request, outcome.draft)
    return show_following(request, outcome.following, reserved=outcome.reserved)


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def reserve(request: ProjectRequest, key: UUID) -> HttpResponse:
    shown = drafts_of(request.project, request.user).filter(key=key).first()
    if shown and (reserved := reserve_after(request.project, request.user, key)):
        return show_reserved(request, reserved, after=shown)
    return HttpResponse(status=204)


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def skip(request: ProjectRequest, key: UUID) -> HttpResponse:
    submitting.skip(request.project, request.user, key, reason=request.POST.get("reason", ""))
    return show_following(request, next_for(request.project, request.user))


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def dispute(request: ProjectRequest, key: UUID) -> HttpResponse:
    # Edits since the submit stay in the draft.
    save_draft(request.project, request.user, key, read_save(request))
    submitting.dispute(request.project, request.user, key, **cleaned(DisputeForm(request.POST)))
    return show_following(request, next_for(request.project, request.user))


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def hand_in(request: ProjectRequest, key: UUID) -> HttpResponse:
    save_draft(request.project, request.user, key, read_save(request))
    submitting.hand_in(request.project, request.user, key)
    return show_following(request, next_for(request.project, request.user))


@requires(Role.ANNOTATOR)
def my_work(request: ProjectRequest) -> HttpResponse:
    project, user = request.project, request.user
    drafts = drafts_of(project, user).filter(Q(annotation__isnull=False) | Q(work__isnull=False))
    held = Assignment.objects.filter(chain=OuterRef("chain"), annotator=OuterRef("annotator"))
    rows = drafts.select_related("annotation__dispute", "annotator__project")
    rows = rows.annotate(is_held=Exists(held))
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
