"""The editor's addresses. All but the first two are called by its script."""

from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.forms import cleaned
from annotation.editor import submitting
from annotation.editor.drafts import drafts_of, save_draft
from annotation.editor.queue import next_for
from annotation.editor.screens import show_draft, show_following
from annotation.editor.workspace import read_save, refuses_in_place, show_problems
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from annotation.rounds.idling import why_idle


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
    return HttpResponseClientRefresh() if request.htmx else show_following(request, following)


@requires(Role.ANNOTATOR)
@ensure_csrf_cookie
def editor(request: ProjectRequest, key: UUID) -> HttpResponse:
    draft = drafts_of(request.project, request.user).filter(key=key).first()
    if draft is None:
        return redirect("annotate", request.project.slug)
    if draft.annotation and not draft.annotation.is_open_to_its_annotator:
        return redirect("reviewed_work", request.project.slug, key)
    return show_draft(request, draft)


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def save(request: ProjectRequest, key: UUID) -> HttpResponse:
    save_draft(request.project, request.user, key, read_save(request))
    return HttpResponse(status=204)


@requires(Role.ANNOTATOR)
@require_POST
@refuses_in_place
def submit(request: ProjectRequest, key: UUID) -> HttpResponse:
    outcome = submitting.submit(request.project, request.user, key, read_save(request))
    if outcome.problems:
        return show_problems(request, outcome.problems)
    if outcome.shows_reference:
        return show_draft(request, outcome.draft)
    return show_following(request, outcome.following)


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
