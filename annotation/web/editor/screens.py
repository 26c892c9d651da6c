"""What an annotator is shown for a draft, and for whatever follows one."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect, push_url

from annotation.models.editor import Draft
from annotation.models.rounds import Skip
from annotation.services.editor.continuations import has_model_text, offers_continuation
from annotation.services.editor.drafts import Next, current_work
from annotation.services.editor.progress import progress_in_round
from annotation.services.editor.submit import disagrees_with_reference
from annotation.services.notes import unread
from annotation.web.access import ProjectRequest
from annotation.web.editor.workspace import workspace
from annotation.web.suggestions.parts import suggestion_parts

SCREEN = "editor/screen.html"


def show_following(
    request: ProjectRequest, following: Next, *, reserved: Draft | None = None
) -> HttpResponse:
    """The next chain, or the page that has to come before one.

    With `reserved`, the page has the next chain already, and gets the one after it.
    """
    slug = request.project.slug
    if following is None:
        return leave_for(request, reverse("annotate", args=[slug]))
    if not isinstance(following, Draft):
        return leave_for(request, reverse("result", args=[slug, following.round_id]))
    if following.round.guidelines_version > following.annotator.guidelines_read:
        return leave_for(request, reverse("guidelines", args=[slug]))
    # A draft that has a version may have changed since the page got it, as when a lead edits it.
    if reserved and not following.version:
        return show_reserved(request, reserved, after=following)
    return push_url(show_draft(request, following), following.get_absolute_url())


def show_reserved(request: ProjectRequest, draft: Draft, *, after: Draft) -> HttpResponse:
    """A screen for the page to hold until the chain that it shows is submitted."""
    response = show_draft(request, draft, after=after)
    response["Chainmark-Reserved"] = "true"
    return response


def leave_for(request: ProjectRequest, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)


def show_draft(
    request: ProjectRequest, draft: Draft, *, lost: str | None = None, after: Draft | None = None
) -> HttpResponse:
    """With `after`, the screen as it will be once that draft is submitted."""
    project, annotation = request.project, draft.annotation
    # From the name of a script in static/editor/ to the options that its `start` gets.
    plugins: dict[str, Any] = {}
    is_offered = offers_continuation(project, draft)
    if (has_marks := has_model_text(draft)) or is_offered:
        url = reverse("continuation", args=[project.slug, draft.key])
        plugins["continuation"] = {"url": url, "is_offered": is_offered, "has_marks": has_marks}
    if parts := suggestion_parts(draft, project):
        plugins["suggestion"] = parts
    may_reserve = annotation is None and not draft.round.is_qualification
    context = workspace(
        project,
        draft.chain,
        current_work(draft),
        key=str(draft.key),
        address=draft.get_absolute_url(),
        reserve_url=may_reserve and reverse("reserve", args=[project.slug, draft.key]),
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
    if after and after.round_id == draft.round_id:
        context["done"] += 1
        context["share"] = max(context["share"], context["done"] + 1)
    if annotation and draft.is_pending:
        context["returned"] = annotation.latest.reviews.order_by("pk").last()
    is_swapped_in = after or request.htmx
    response = render(request, SCREEN if is_swapped_in else "editor/page.html", context)
    # Or the Back button would show a version that the server has moved on from.
    add_never_cache_headers(response)
    return response


def _header(request: ProjectRequest, draft: Draft) -> dict[str, int]:
    done, share, has_notes = progress_in_round(draft)
    # Counting takes a costlier query, and most of the time there is none to count.
    unread_notes = unread(request.project, request.user).count() if has_notes else 0
    return {"done": done, "share": share, "unread": unread_notes}
