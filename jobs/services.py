"""Starting, cancelling and retrying a job."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.models import User
from jobs.models import ACTIVE, Chunk, Job, JobState, Queue
from jobs.table_statistics import renew_job_statistics
from refusals import Refusal

MOST_LOSSES = 3
INTERACTIVE_KEPT = timedelta(hours=1)

logger = logging.getLogger(__name__)


@transaction.atomic
def start_job(
    *,
    kind: str,
    queue: Queue,
    by: User | None,
    chunks: Iterable[list[Any]] = ([],),
    lane: str = "",
    is_interactive: bool = False,
    in_foreground: bool = False,
) -> Job:
    """Store a job with a chunk for each list of items, and wake a worker after the commit.

    A job that only waits for a model server takes that server's name as its `lane`, so that it
    holds up no job but those of the same server.
    """
    chunks = list(chunks)
    job = Job.objects.create(
        kind=kind,
        queue=queue,
        lane=lane,
        is_interactive=is_interactive,
        created_by=by,
        in_foreground=in_foreground,
        total=sum(map(len, chunks)),
    )
    Chunk.objects.bulk_create(Chunk(job=job, items=items) for items in chunks)
    if not in_foreground:
        transaction.on_commit(partial(wake, job))
    return job


def wake(job: Job) -> bool:
    """Say whether the broker has taken the message."""
    try:
        current_app.send_task("jobs.work_on", args=[job.pk], queue=job.queue)
    except Exception as error:
        # Workers look for waiting jobs, so the broker being down only delays this one.
        logger.warning("Could not wake a worker for job %s: %s", job.pk, error)
        return False
    return True


def cancel(job: Job) -> None:
    if job.is_active and job.must_finish:
        raise Refusal(f"A {job.kind} cannot be cancelled, since it would be left half done.")
    if not stop(job, JobState.CANCELLED):
        raise Refusal("This job has ended already.")


@transaction.atomic
def stop(job: Job, state: JobState, failure: str = "") -> bool:
    """End a job early. Attempts in progress lose their chunks, so they can store nothing."""
    if stopped := _interrupt(job, state, failure):
        tell_listeners(job)
    return stopped


def tell_listeners(job: Job) -> None:
    """Call this in the transaction that ends a job."""
    for listener in settings.JOB_END_LISTENERS:
        import_string(listener)(job)


def _interrupt(job: Job, state: JobState, failure: str = "") -> bool:
    stopped = Job.objects.filter(pk=job.pk, state__in=ACTIVE).update(
        state=state, failure=failure, activity="", finished_at=timezone.now()
    )
    job.chunks.filter(state=Chunk.State.RUNNING).update(state=Chunk.State.WAITING)
    if stopped:
        renew_job_statistics(job.pk)
    return bool(stopped)


@transaction.atomic
def start_over(job: Job, lost: QuerySet[Chunk], why: str) -> None:
    """Requeue an interrupted chunk, unless it has been interrupted too many times."""
    Job.objects.select_for_update().get(pk=job.pk)
    if (chunk := lost.first()) is None:
        return
    if not lost.update(state=Chunk.State.WAITING, times_lost=F("times_lost") + 1):
        return
    if chunk.times_lost + 1 < MOST_LOSSES:
        job.log.create(text=f"{why} This part of the job starts again.")
    else:
        reason = f"The same part of this job was cut short {MOST_LOSSES} times. {why}"
        stop(job, JobState.FAILED, reason)


@transaction.atomic
def retry(job: Job, *, in_foreground: bool = False) -> None:
    """Hand the chunks that are not done to a worker again, or leave them to the caller."""
    ended_early = Job.objects.filter(pk=job.pk, state__in=[JobState.FAILED, JobState.CANCELLED])
    if not ended_early.update(
        state=JobState.WAITING,
        failure="",
        beat_at=timezone.now(),
        finished_at=None,
        in_foreground=in_foreground,
    ):
        raise Refusal("Only a job that failed or was cancelled can be tried again.")
    job.chunks.update(times_lost=0)
    if not in_foreground:
        transaction.on_commit(partial(wake, job))


def delete_old_interactive_jobs() -> int:
    """There is one for each press of a key, and nobody looks at it again."""
    old = Job.objects.filter(is_interactive=True, finished_at__lt=timezone.now() - INTERACTIVE_KEPT)
    return old.delete()[1].get(Job._meta.label, 0)


def resume_what_must_finish() -> None:
    ended_early = Job.objects.filter(state__in=[JobState.FAILED, JobState.CANCELLED])
    for job in ended_early.filter(kind__in=settings.JOB_KINDS_THAT_MUST_FINISH):
        # Another machine may be doing the same.
        with suppress(Refusal):
            retry(job)


@transaction.atomic
def take_over(job: Job, *, in_foreground: bool) -> None:
    """Resume an unfinished job. Earlier attempts can store nothing more."""
    _interrupt(job, JobState.CANCELLED)
    retry(job, in_foreground=in_foreground)
    job.refresh_from_db()
