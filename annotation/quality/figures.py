"""All the figures of a round's page. A large round's are cached."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median
from typing import Any

from django.core.cache import cache
from django.db.models import Count, F, Q
from django.utils import timezone

from annotation.annotations.models import COUNTING, Dispute, Revision
from annotation.quality.counts import Counts, count_annotations
from annotation.quality.judgements import Agreement, Judgement, compare
from annotation.quality.scorecards import Scorecard
from annotation.quality.shares import Share
from annotation.review.models import Review, Verdict
from annotation.rounds.models import Purpose, Round

# Up to this many places, figures take a moment and are always fresh.
LARGEST_LIVE = 2_000
DISAGREES = "answer_disagrees"


@dataclass(frozen=True)
class Figures:
    counts: Counts
    agreement: Agreement
    matches_reference: Share
    matched_at_first: Share
    disputes: int
    median_ms: float | None
    scorecards: list[Scorecard]
    made_at: datetime = field(default_factory=timezone.now)


def figures_at_hand(round: Round) -> Figures | None:
    """Never slow: None for a large round that `renew_figures` has not seen."""
    if round.place_count <= LARGEST_LIVE:
        return _work_out(round)
    cached: Figures | None = cache.get(_key(round))
    return cached


def renew_figures(round: Round) -> Figures:
    figures = _work_out(round)
    cache.set(_key(round), figures, timeout=None)
    return figures


def _key(round: Round) -> str:
    # The number rises when `Figures` changes shape, since the cache outlives an upgrade.
    # Figures from before an error type was added would lack it.
    return f"figures-1-{round.pk}-{len(round.project.types)}"


def _work_out(round: Round) -> Figures:
    firsts = list(
        Revision.objects.filter(annotation__round=round, number=1)
        .annotate(
            chain=F("annotation__chain"),
            annotator=F("annotation__annotator"),
            purpose=F("annotation__purpose"),
            state=F("annotation__state"),
            latest_flags=F("annotation__flags"),
            has_reference=~Q(annotation__chain__question__reference=""),
        )
        .values_list(
            *("annotation", "chain", "annotator", "purpose", "state", "latest_flags"),
            *("has_reference", "error_types", "first_wrong_step", "flags", "saw_reference"),
            "active_ms",
            named=True,
        )
    )
    counting = [row for row in firsts if row.purpose == Purpose.DATA and row.state in COUNTING]
    blind = [row for row in counting if not row.saw_reference]
    return Figures(
        counts=count_annotations(round.project, round.annotations.all()),
        agreement=compare(
            (Judgement(r.chain, frozenset(r.error_types), r.first_wrong_step) for r in blind),
            round.project.types,
        ),
        matches_reference=Share.of(
            DISAGREES not in row.latest_flags for row in counting if row.has_reference
        ),
        matched_at_first=Share.of(DISAGREES not in row.flags for row in blind if row.has_reference),
        disputes=Dispute.objects.filter(annotation__round=round).count(),
        median_ms=_median_ms(firsts),
        scorecards=_scorecards(round, firsts),
    )


def _scorecards(round: Round, firsts: list[Any]) -> list[Scorecard]:
    gold = {item.chain_id: item for item in round.project.gold_items.filter(is_retired=False)}
    skips = dict(round.skips.values_list("annotator").annotate(Count("pk")))
    faults = dict(
        Review.objects.filter(revision__annotation__round=round)
        .values_list("revision__annotation")
        .annotate(faults=Count("pk", filter=~Q(verdict=Verdict.ACCEPTED)))
    )
    work: dict[int, list[Any]] = defaultdict(list, {annotator: [] for annotator in skips})
    for row in firsts:
        work[row.annotator].append(row)
    return [
        Scorecard(
            annotator=annotator,
            done=len(rows),
            skipped=skips.get(annotator, 0),
            gold=Share.of(
                gold[row.chain].accepts(row.error_types, row.first_wrong_step)
                for row in rows
                if row.purpose != Purpose.DATA and row.chain in gold
            ),
            accepted=Share.of(not faults[r.annotation] for r in rows if r.annotation in faults),
            flagged=Share.of(row.latest_flags for row in rows),
            median_ms=_median_ms(rows),
        )
        for annotator, rows in sorted(work.items())
    ]


def _median_ms(rows: Iterable[Any]) -> float | None:
    times = [row.active_ms for row in rows if row.active_ms]
    return median(times) if times else None
