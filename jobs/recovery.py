"""Finds work whose process has died, so that no job stays "running"."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from jobs.lifecycle import stop
from jobs.models import ACTIVE, Chunk, Job, JobState

SILENCE = timedelta(seconds=60)
MOST_LOSSES = 3


def recover_lost_work() -> None:
    cutoff = timezone.now() - SILENCE
    for job in Job.objects.filter(state__in=ACTIVE, in_foreground=True, beat_at__lt=cutoff):
        stop(job, JobState.FAILED, "The command that ran this job ended before the job did.")

    lost = Chunk.objects.filter(state=Chunk.State.RUNNING, beat_at__lt=cutoff)
    for chunk in lost.select_related("job"):
        with transaction.atomic():
            job = Job.objects.select_for_update().get(pk=chunk.job_id)
            if not lost.filter(pk=chunk.pk).update(
                state=Chunk.State.WAITING, times_lost=F("times_lost") + 1
            ):
                continue
            job.log.create(text="A worker stopped answering. Its part of the job starts again.")
            if chunk.times_lost + 1 >= MOST_LOSSES:
                reason = f"A worker stopped in the same part of this job {MOST_LOSSES} times."
                stop(job, JobState.FAILED, reason)


def unattended_jobs(queue: str) -> list[Job]:
    """Jobs with a chunk that nobody has taken."""
    jobs = Job.objects.filter(
        state__in=ACTIVE, queue=queue, in_foreground=False, chunks__state=Chunk.State.WAITING
    )
    return list(jobs.distinct().order_by("pk"))


def prune_embedded_broker() -> None:
    """Delete delivered messages, which kombu's SQL transport keeps for ever."""
    if settings.EMBEDDED_BROKER:
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
