"""Each crowd worker's count, time and quality. Never cached, since people are paid by it."""

import csv
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from datetime import datetime
from io import StringIO

from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from accounts.models import User
from annotation.models.annotations import State
from annotation.models.crowd import PLACE_KEPT_FOR, Crowd, CrowdWorker, Status
from annotation.models.gold import Result
from annotation.models.projects import Role
from annotation.models.rounds import Round
from annotation.rules.statistics.scorecards import Scorecard
from annotation.services.log import Kind, record
from annotation.services.quality.metrics import scorecards_of

BATCH_SIZE = 1_000

# What a spreadsheet would turn into a number, a date or a truth value. No id begins as a formula.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NOT_TEXT = re.compile(
    rf"[\d.+-]+(e[+-]?\d+)?|true|false|[\d.-]*{_MONTH}[\d.-]+|[\d.-]+{_MONTH}", re.IGNORECASE
)


@dataclass(frozen=True)
class Record:
    """One worker's line in the file, the API and the page."""

    id: int
    platform_id: str
    name: str
    annotator: int
    status: Status
    code: str
    chains: int
    quota: int
    skipped: int
    active_seconds: int
    median_seconds: int | None
    elapsed_seconds: int
    qualification_right: int | None
    qualification_asked: int | None
    gold_right: int
    gold_asked: int
    flagged: int
    reviewed: int
    accepted: int
    rejected: int
    started_at: datetime
    seen_at: datetime

    @property
    def active_ms(self) -> int:
        return 1000 * self.active_seconds


def workers_of(crowd: Crowd) -> QuerySet[CrowdWorker]:
    return crowd.workers.select_related("annotator__user").order_by("pk")


def records_of(crowd: Crowd, workers: Sequence[CrowdWorker]) -> list[Record]:
    round, people = crowd.round, [worker.annotator_id for worker in workers]
    scorecards = {each.annotator: each for each in scorecards_of(round, people)}
    drafts = round.drafts.filter(annotator__in=people).values_list("annotator")
    active_ms = dict(drafts.annotate(Sum("active_ms")))
    rejections = round.annotations.filter(annotator__in=people, state=State.REJECTED)
    rejected = dict(rejections.values_list("annotator").annotate(Count("pk")))
    graded = Result.objects.filter(round=round.qualification_id, annotator__in=people)
    results = {result.annotator_id: result for result in graded}
    members = round.project.members(Role.ANNOTATOR).filter(is_active=True, annotators__in=people)
    present = set(members.values_list("pk", flat=True))

    records = []
    for worker in workers:
        who = worker.annotator_id
        card, result = scorecards.get(who) or Scorecard(who), results.get(who)
        status = _standing(
            worker, round, card, result, is_member=worker.annotator.user_id in present
        )
        records.append(
            Record(
                id=worker.pk,
                platform_id=worker.platform_id,
                name=worker.annotator.pseudonym,
                annotator=who,
                status=status,
                code=crowd.code_for(status),
                chains=card.done,
                quota=worker.quota,
                skipped=card.skipped,
                active_seconds=_seconds(active_ms.get(who, 0)),
                median_seconds=_seconds(card.median_ms) if card.median_ms else None,
                elapsed_seconds=int((worker.seen_at - worker.started_at).total_seconds()),
                qualification_right=result.right if result else None,
                qualification_asked=result.asked if result else None,
                gold_right=card.gold.part,
                gold_asked=card.gold.whole,
                flagged=card.flagged.part,
                reviewed=card.accepted.whole,
                accepted=card.accepted.part,
                rejected=rejected.get(who, 0),
                started_at=worker.started_at,
                seen_at=worker.seen_at,
            )
        )
    return records


def _standing(
    worker: CrowdWorker, round: Round, card: Scorecard, result: Result | None, *, is_member: bool
) -> Status:
    """Someone who closed the page before they saw their code has earned it all the same."""
    if worker.has_ended:
        return Status(worker.status)
    if card.done >= worker.quota:
        return Status.COMPLETED
    if not is_member:
        return Status.STOPPED
    if result and not result.is_admitted:
        return Status.SCREENED_OUT
    if round.state == Round.State.CLOSED:
        return Status.ENDED_EARLY
    if worker.status == Status.AWAY or timezone.now() - worker.seen_at > PLACE_KEPT_FOR:
        return Status.AWAY
    return Status.WORKING


def _seconds(milliseconds: float) -> int:
    return round(milliseconds / 1000)


def all_records(crowd: Crowd) -> list[Record]:
    workers = list(workers_of(crowd))
    batches = (workers[start : start + BATCH_SIZE] for start in range(0, len(workers), BATCH_SIZE))
    return [each for batch in batches for each in records_of(crowd, batch)]


def export_workers(crowd: Crowd, *, by: User | None) -> bytes:
    """A CSV file, with the byte order mark by which Excel knows UTF-8."""
    text = StringIO()
    table = csv.writer(text)
    table.writerow(field.name for field in fields(Record))
    table.writerows(map(_cell, astuple(each)) for each in all_records(crowd))
    record(crowd.round.project, Kind.EXPORT, f"Downloaded the workers of “{crowd.round}”", by=by)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    is_misread = isinstance(value, str) and (_NOT_TEXT.fullmatch(value) or value.startswith("-"))
    return f"'{value}" if is_misread else value
