"""The figures on a round's page, and the chains behind them."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from annotation.browse.lists import chain_rows
from annotation.browse.paging import page_among
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from annotation.quality.agreement import ANY_ERROR
from annotation.quality.disagreements import disagreements
from annotation.quality.figures import LARGEST_LIVE, Figures, figures_at_hand, renew_figures
from annotation.quality.team import team_rows
from annotation.rounds.models import Round
from annotation.rounds.progress import with_progress

# Cached figures of this age are shown, and worked out again behind them.
STALE = timedelta(minutes=5)
CONFUSIONS_SHOWN = 5


def figures_context(round: Any, figures_of: Callable[[Round], Figures | None]) -> dict[str, Any]:
    """For quality/figures.html. The round comes from `with_progress`."""
    if (figures := figures_of(round)) is None:
        return {"is_stale": True}
    earlier = round.project.rounds.filter(pk__lt=round.pk).exclude(kind=Round.Kind.QUALIFICATION)
    previous = earlier.exclude(state=Round.State.DRAFT).order_by("pk").last()
    before = figures_of(previous) if previous else None
    found = disagreements(figures.agreement, round.project)
    return {
        "figures": figures,
        "is_cached": round.place_count > LARGEST_LIVE,
        "is_stale": timezone.now() - figures.made_at > STALE or bool(previous and not before),
        "any_error": figures.agreement.alphas[ANY_ERROR],
        "ms_left": (figures.median_ms or 0) * (round.place_count - round.done),
        "confusions": found.confusions[:CONFUSIONS_SHOWN],
        "disagreements": found,
        "team": team_rows(round, figures.scorecards),
        "previous": previous if before and before.counts.total else None,
        "before": before,
    }


@requires(Role.LEAD)
def figures(request: ProjectRequest, pk: int) -> HttpResponse:
    """The part of a large round's page that takes a few seconds to work out."""
    round = get_object_or_404(with_progress(request.project.rounds.all()), pk=pk)
    context = {"round": round, **figures_context(round, renew_figures), "is_stale": False}
    return render(request, "quality/figures.html", context)


@requires(Role.LEAD)
def chains_behind(request: ProjectRequest, pk: int) -> HttpResponse:
    round = get_object_or_404(request.project.rounds, pk=pk)
    figures = figures_at_hand(round) or renew_figures(round)
    found = disagreements(figures.agreement, request.project).find(request.GET.get("which", ""))
    if found is None:
        raise Http404
    context = {
        "round": round,
        "which": found,
        "page": page_among(request, found.chains, chain_rows()),
    }
    return render(request, "quality/chains.html", context)
