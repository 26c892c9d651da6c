"""The counts of a project, and all the metrics of a round's page. A large round's are cached."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median
from typing import Any

from django.core.cache import cache
from django.db.models import Count, F, Q
from django.utils import timezone

from annotation.models.annotations import COUNTING, AnnotationQuerySet, Dispute, Revision
from annotation.models.projects import Project
from annotation.models.review import Review, Verdict
from annotation.models.rounds import Purpose, Round
from annotation.rules.checks import CHECKS
from annotation.rules.content import NO_ERROR
from annotation.rules.statistics.agreement import Agreement, Judgement, alphas, compare
from annotation.rules.statistics.scorecards import Scorecard, Share
from annotation.services.suggestions.comparison import Comparison, compare_groups

# Up to this many assignments, metrics take a moment and are always fresh.
LARGEST_LIVE = 2_000
# Cached metrics of this age are still shown, and refreshed in the background.
STALE = timedelta(minutes=5)
DISAGREES = "answer_disagrees"


def has_many_annotations(project: Project) -> bool:
    return project.annotations.all()[LARGEST_LIVE:].exists()


def is_stale(made_at: datetime) -> bool:
    return timezone.now() - made_at > STALE


@dataclass(frozen=True)
class Counts:
    """Totals over the annotations that count. Each may have several types and flags."""

    total: int
    flagged: int
    error_types: dict[str, Share]
    flags: dict[str, Share]


def count_annotations(project: Project, annotations: AnnotationQuerySet) -> Counts:
    types: Counter[str] = Counter()
    flags: Counter[str] = Counter()
    total = flagged = 0
    groups = annotations.counting().order_by().values_list("error_types", "flags")
    for marked, failed, size in groups.annotate(size=Count("*")):
        types.update(dict.fromkeys(marked or [NO_ERROR], size))
        flags.update(dict.fromkeys(failed, size))
        total += size
        flagged += size if failed else 0
    return Counts(
        total=total,
        flagged=flagged,
        error_types={key: Share(types[key], total) for key in [NO_ERROR, *project.types]},
        flags={key: Share(flags[key], total) for key in CHECKS},
    )


def project_stats(project: Project) -> dict[str, Any]:
    """What `chainmark stats --json` prints."""
    counts = count_annotations(project, project.annotations.all())
    blind = Revision.objects.blind().filter(annotation__project=project)
    return {
        "questions": project.questions.active().count(),
        "chains": project.chains.filter(is_archived=False).count(),
        "annotations": counts.total,
        "flagged": counts.flagged,
        "error_types": {key: share.part for key, share in counts.error_types.items()},
        "flags": {key: share.part for key, share in counts.flags.items()},
        "agreement": alphas(blind.values_list("annotation__chain", "error_types"), project.types),
    }


@dataclass(frozen=True)
class RoundMetrics:
    counts: Counts
    agreement: Agreement
    matches_reference: Share
    matched_at_first: Share
    disputes: int
    median_ms: float | None
    scorecards: list[Scorecard]
    suggestions: Comparison | None
    made_at: datetime = field(default_factory=timezone.now)


def cached_metrics(round: Round) -> RoundMetrics | None:
    """Return quickly. Gives None for a large round whose metrics are not cached yet."""
    if round.place_count <= LARGEST_LIVE:
        return _compute(round)
    cached: RoundMetrics | None = cache.get(_key(round))
    return cached


def refresh_metrics(round: Round) -> RoundMetrics:
    metrics = _compute(round)
    cache.set(_key(round), metrics, timeout=None)
    return metrics


def _key(round: Round) -> str:
    # The number rises when `RoundMetrics` changes shape, since the cache outlives an upgrade.
    # Metrics from before an error type was added would lack it.
    return f"metrics-3-{round.pk}-{len(round.project.types)}"


def scorecards_of(round: Round, annotators: Collection[int]) -> list[Scorecard]:
    """Fresh, for these people alone."""
    scorecards = _scorecards(round, _firsts(round, Q(annotation__annotator__in=annotators)))
    return [each for each in scorecards if each.annotator in annotators]


def _firsts(round: Round, where: Q) -> list[Any]:
    return list(
        Revision.objects.filter(where, annotation__round=round, number=1)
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


def _compute(round: Round) -> RoundMetrics:
    firsts = _firsts(round, Q())
    counting = [row for row in firsts if row.purpose == Purpose.DATA and row.state in COUNTING]
    blind = [row for row in counting if not row.saw_reference]
    return RoundMetrics(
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
        suggestions=compare_groups(round),
    )


def _scorecards(round: Round, firsts: list[Any]) -> list[Scorecard]:
    gold = {item.chain_id: item for item in round.project.gold_items.filter(is_retired=False)}
    skips = dict(round.skips.values_list("annotator").annotate(Count("pk")))
    # Or skipping the hard ones would raise a score.
    dodged = round.skips.filter(chain__in=gold).exclude(purpose=Purpose.DATA)
    skipped_gold = Counter(dodged.values_list("annotator", flat=True))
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
                [
                    gold[row.chain].accepts(row.error_types, row.first_wrong_step)
                    for row in rows
                    if row.purpose != Purpose.DATA and row.chain in gold
                ]
                + [False] * skipped_gold[annotator]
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
