"""What a Celery worker does: one task, and a round of housekeeping every few seconds."""

import signal
import threading
from contextlib import ExitStack
from functools import partial
from typing import Any

from celery import shared_task, signals
from django.db import close_old_connections
from django.utils import timezone

from jobs.attempts import Attempt
from jobs.child import ChildDied, ChildProcess
from jobs.execution import OUT_OF_MEMORY
from jobs.lifecycle import wake
from jobs.models import BEAT, Chunk, Worker
from jobs.recovery import prune_embedded_broker, recover_lost_work, unattended_jobs
from jobs.repeating import repeating

child = ChildProcess()
stopping = threading.Event()
at_shutdown = ExitStack()


@shared_task(name="jobs.work_on")  # type: ignore[untyped-decorator]
def work_on(job_id: int) -> None:
    close_old_connections()
    if not stopping.is_set():
        run_next_chunk(job_id)


def run_next_chunk(job_id: int) -> None:
    if (attempt := Attempt.claim(job_id)) is None:
        return

    def keep_going() -> bool:
        # One that has finished may still be tidying up.
        return not stopping.is_set() and (attempt.is_current() or attempt.has_finished())

    try:
        child.run(attempt.chunk.pk, attempt.number, keep_going=keep_going)
    except ChildDied as death:
        if death.status == -signal.SIGKILL:
            attempt.fail(f"The system killed this job, most likely for memory. {OUT_OF_MEMORY}")
        elif death.status != -signal.SIGTERM:
            attempt.fail(f"The job's process crashed with status {death.status}.")
    attempt.release()
    # One message a chunk sends this job to the back of the queue, so jobs take turns.
    if attempt.job.chunks.filter(state=Chunk.State.WAITING).exists():
        wake(attempt.job)


def keep_house(name: str, queues: list[str]) -> None:
    for queue in queues:
        Worker.objects.update_or_create(
            name=name, queue=queue, defaults={"seen_at": timezone.now()}
        )
    recover_lost_work()
    child.end_if_idle()
    if not child.is_busy:
        for queue in queues:
            for job in unattended_jobs(queue):
                wake(job)
        prune_embedded_broker()


@signals.worker_ready.connect  # type: ignore[untyped-decorator]
def _on_ready(sender: Any, **_: Any) -> None:
    chores = partial(keep_house, sender.hostname, list(sender.app.amqp.queues.consume_from))
    at_shutdown.callback(Worker.objects.filter(name=sender.hostname).delete)
    at_shutdown.callback(child.end_if_idle, seconds=0)
    at_shutdown.enter_context(repeating(chores, seconds=BEAT.total_seconds()))
    chores()


@signals.worker_shutting_down.connect  # type: ignore[untyped-decorator]
def _on_shutting_down(**_: Any) -> None:
    stopping.set()


@signals.worker_shutdown.connect  # type: ignore[untyped-decorator]
def _on_shutdown(**_: Any) -> None:
    at_shutdown.close()
