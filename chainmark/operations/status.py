"""The state of the queues, for a site admin."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from celery import current_app
from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from kombu.exceptions import OperationalError

from chainmark.project_jobs import jobs_with_projects
from jobs.models import ACTIVE, Job, JobState, Queue, Worker

FAILURES_SHOWN_FOR = timedelta(days=7)
MOST_JOBS = 100


@dataclass(frozen=True)
class QueueStatus:
    name: str
    label: str
    workers: list[Worker]
    running: int
    waiting: int
    waiting_since: datetime | None


@dataclass(frozen=True)
class Status:
    broker: str
    broker_answers: bool
    queues: list[QueueStatus]
    jobs: list[Job]


def site_status() -> Status:
    failed = Q(state=JobState.FAILED, finished_at__gt=timezone.now() - FAILURES_SHOWN_FOR)
    jobs = jobs_with_projects().filter(Q(state__in=ACTIVE) | failed, is_interactive=False)
    return Status(
        broker="redis" if settings.REDIS_URL else "embedded",
        broker_answers=_broker_answers(),
        queues=queue_statuses(),
        jobs=list(jobs.select_related("created_by").order_by("-pk")[:MOST_JOBS]),
    )


def queue_statuses() -> list[QueueStatus]:
    return [_of_queue(queue) for queue in Queue]


def _of_queue(queue: Queue) -> QueueStatus:
    jobs = Job.objects.filter(queue=queue, in_foreground=False)
    # A waiting job's last beat is when it was queued, or tried again.
    waiting = jobs.filter(state=JobState.WAITING).order_by("beat_at")
    return QueueStatus(
        name=queue.value,
        label=str(queue.label),
        workers=list(Worker.objects.alive().filter(queue=queue).order_by("name")),
        running=jobs.filter(state=JobState.RUNNING).count(),
        waiting=waiting.count(),
        waiting_since=waiting.values_list("beat_at", flat=True).first(),
    )


def _broker_answers() -> bool:
    try:
        with current_app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True
