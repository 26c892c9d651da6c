"""What an annotator is shown for a draft, and for whatever follows one."""

from django.db.models import Exists, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect, push_url

from annotation.editor.drafts import current_work
from annotation.editor.models import Draft
from annotation.editor.queue import Next
from annotation.editor.submitting import is_at_odds_with_reference
from annotation.editor.workspace import workspace
from annotation.notes.reading import unread
from annotation.projects.access import ProjectRequest
from annotation.projects.models import Role
from annotation.rounds.models import Round, Skip
from annotation.rounds.progress import count_of, own_share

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


def show_draft(request: ProjectRequest, draft: Draft) -> HttpResponse:
    project, annotation = request.project, draft.annotation
    context = workspace(
        project,
        draft.chain,
        current_work(draft),
        key=str(draft.key),
        address=draft.get_absolute_url(),
        url=reverse("save", args=[project.slug, draft.key]),
        tab=draft.tab,
        version=draft.version,
        active_ms=draft.active_ms,
        starts_at="subquestions" if project.wants_subquestions and not annotation else "errors",
    )
    context |= {
        "draft": draft,
        "annotation": annotation,
        "shows_reference": is_at_odds_with_reference(draft),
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
    """All of the header's figures in one query."""
    round, project = draft.round, request.project
    team = project.memberships.filter(roles__has=Role.ANNOTATOR)
    if not round.is_for_everyone:
        team = team.filter(Exists(round.team.filter(user=OuterRef("user"))))
    own = round.assignments.filter(annotator=draft.annotator).order_by("-turn").values("turn")
    turn, team_size, unread_notes = Round.objects.values_list(
        Subquery(own[:1]), count_of(team), count_of(unread(project, request.user))
    ).get(pk=round.pk)
    done = turn or 0
    # Someone quicker than the team does more than an even share.
    share = max(own_share(round, team_size), done + (draft.annotation is None))
    return {"done": done, "share": share, "unread": unread_notes}
