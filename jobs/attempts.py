"""One try at one chunk: what a job's function is handed, and all it needs of this package."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from jobs.models import ACTIVE, Chunk, Job, JobState
from jobs.services import start_over, stop, tell_listeners
from jobs.table_statistics import renew_job_statistics

SECONDS_BETWEEN_REPORTS = 0.5


class Superseded(Exception):
    """The job was cancelled, or the chunk was given to another attempt."""


class Attempt:
    def __init__(self, chunk_id: int, number: int) -> None:
        self.chunk = Chunk.objects.select_related("job").get(pk=chunk_id)
        self.job = self.chunk.job
        self.number = number
        self._reported_at = 0.0

    @classmethod
    def claim(cls, job_id: int) -> "Attempt | None":
        """Take the job's next waiting chunk, if it has one."""
        with transaction.atomic():
            # Every change to a job's chunks locks the job's row first, as this update does.
            active = Job.objects.filter(pk=job_id, state__in=ACTIVE)
            if not active.update(beat_at=timezone.now()):
                return None
            waiting = Chunk.objects.filter(job=job_id, state=Chunk.State.WAITING)
            if (chunk := waiting.order_by("pk").first()) is None:
                return None
            active.update(state=JobState.RUNNING)
            waiting.filter(pk=chunk.pk).update(
                state=Chunk.State.RUNNING, attempt=chunk.attempt + 1, beat_at=timezone.now()
            )
        return cls(chunk.pk, chunk.attempt + 1)

    def log(self, text: str) -> None:
        self.job.log.create(text=_storable(text))

    def begin(self, activity: str) -> None:
        """Say what the job is doing now."""
        self.check()
        if self._job_row.exclude(activity=activity).update(activity=activity):
            self.log(activity)

    def report(self, done: int, total: int) -> None:
        """Show progress within a job of one chunk. Cheap enough to call for every row."""
        if done == total or time.monotonic() - self._reported_at > SECONDS_BETWEEN_REPORTS:
            self.check()
            self._job_row.update(done=done, total=total)
            self._reported_at = time.monotonic()

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Commit the block's writes and the chunk's end together, or neither."""
        with transaction.atomic():
            self._job_row.update(done=F("done") + len(self.chunk.items))
            if not self._own_chunk.update(state=Chunk.State.DONE):
                raise Superseded
            yield
            if not self.job.chunks.exclude(state=Chunk.State.DONE).exists():
                self._job_row.update(
                    state=JobState.DONE, done=F("total"), activity="", finished_at=timezone.now()
                )
                tell_listeners(self.job)
            renew_job_statistics(self.job.pk, new_items=len(self.chunk.items))

    @transaction.atomic
    def fail(self, reason: str, *, details: str = "") -> None:
        if self.beat():
            stop(self.job, JobState.FAILED, _storable(reason))
        if details:
            self.log(details)

    def start_over(self, why: str) -> None:
        """Give the chunk back after a fault that is not the job's own."""
        start_over(self.job, self._own_chunk, why)

    def release(self) -> None:
        """Give the chunk back untouched, for a worker that is shutting down."""
        self._own_chunk.update(state=Chunk.State.WAITING)

    def beat(self) -> bool:
        self._job_row.update(beat_at=timezone.now())
        return bool(self._own_chunk.update(beat_at=timezone.now()))

    def is_current(self) -> bool:
        return self._own_chunk.exists()

    def has_finished(self) -> bool:
        return self.job.chunks.filter(
            pk=self.chunk.pk, attempt=self.number, state=Chunk.State.DONE
        ).exists()

    def check(self) -> None:
        if not self.is_current():
            raise Superseded

    @property
    def _job_row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk)

    @property
    def _own_chunk(self) -> QuerySet[Chunk]:
        return Chunk.objects.filter(
            pk=self.chunk.pk, attempt=self.number, state=Chunk.State.RUNNING
        )


def _storable(text: str) -> str:
    """An error may quote a file's name or bytes, and with them a lone surrogate or a NUL."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\0")
