"""What an annotator is shown for a draft, and for whatever follows one."""

from typing import Any

from django.db.models import Exists
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect, push_url

from annotation.models.editor import Draft
from annotation.models.expressions import highest, subquery_count
from annotation.models.notes import Receipt
from annotation.models.projects import Membership, Role
from annotation.models.rounds import Assignment, Round, Skip
from annotation.services.assignments import own_share
from annotation.services.editor.continuations import has_model_text, offers_continuation
from annotation.services.editor.drafts import Next, current_work
from annotation.services.editor.submit import disagrees_with_reference
from annotation.services.notes import unread
from annotation.services.rounds.quota import progress_of
from annotation.web.access import ProjectRequest
from annotation.web.editor.workspace import workspace
from annotation.web.suggestions.parts import suggestion_parts

SCREEN = "editor/screen.html"


def show_following(request: ProjectRequest, following: Next) -> HttpResponse:
    """The next chain, or the page that has to come before one."""
    slug = request.project.slug
    if following is None:
        return leave_for(request, reverse("annotate", args=[slug]))
    if not isinstance(following, Draft):
        return leave_for(request, reverse("result", args=[slug, following.round_id]))
    if following.round.guidelines_version > following.annotator.guidelines_read:
        return leave_for(request, reverse("guidelines", args=[slug]))
    return push_url(show_draft(request, following), following.get_absolute_url())


def leave_for(request: ProjectRequest, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)


def show_draft(request: ProjectRequest, draft: Draft, *, lost: str | None = None) -> HttpResponse:
    project, annotation = request.project, draft.annotation
    # From the name of a script in static/editor/ to the options that its `start` gets.
    plugins: dict[str, Any] = {}
    is_offered = offers_continuation(project, draft)
    if (has_marks := has_model_text(draft)) or is_offered:
        url = reverse("continuation", args=[project.slug, draft.key])
        plugins["continuation"] = {"url": url, "is_offered": is_offered, "has_marks": has_marks}
    if parts := suggestion_parts(draft, project):
        plugins["suggestion"] = parts
    context = workspace(
        project,
        draft.chain,
        current_work(draft),
        key=str(draft.key),
        address=draft.get_absolute_url(),
        url=reverse("save", args=[project.slug, draft.key]),
        convert_url=reverse("convert", args=[project.slug, draft.key]),
        plugins=plugins,
        lost=lost and {"message": lost},
        tab=draft.tab,
        version=draft.version,
        active_ms=draft.active_ms,
        starts_at="subquestions" if project.wants_subquestions and not annotation else "errors",
    )
    context |= {
        "draft": draft,
        "plugins": plugins,
        "annotation": annotation,
        "shows_reference": disagrees_with_reference(draft),
        "can_skip": annotation is None,
        "skip_reasons": Skip.Reason.choices,
        "screen": SCREEN,
        **_header(request, draft),
    }
    if annotation and draft.is_pending:
        context["returned"] = annotation.latest.reviews.order_by("pk").last()
    response = render(request, SCREEN if request.htmx else "editor/page.html", context)
    # Or the Back button would show a version that the server has moved on from.
    add_never_cache_headers(response)
    return response


def _header(request: ProjectRequest, draft: Draft) -> dict[str, int]:
    project, round = request.project, draft.round
    team = Membership.objects.filter(project=project, roles__has=Role.ANNOTATOR)
    if round.is_for_everyone:
        team = team.filter(user__is_crowd_worker=False)
    else:
        team = team.filter(user__annotators__rounds=round)
    done, team_size, has_notes = Round.objects.values_list(
        highest(Assignment, "turn", annotator=draft.annotator_id, round=round.pk),
        subquery_count(team),
        Exists(Receipt.objects.filter(user=request.user, read_at=None)),
    ).get(pk=round.pk)
    # Counting takes a costlier query, and most of the time there is none to count.
    unread_notes = unread(project, request.user).count() if has_notes else 0
    # Someone quicker than the team does more than an even share.
    share = max(own_share(draft.round, team_size), done + (draft.annotation is None))
    if draft.annotator.hired_for_id == round.pk:
        done, share = progress_of(draft.annotator)
    return {"done": done, "share": share, "unread": unread_notes}
