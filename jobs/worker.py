"""What a Celery worker does: one task, and a round of housekeeping every few seconds."""

import threading
from contextlib import ExitStack
from functools import partial
from typing import Any

from celery import shared_task, signals
from django.conf import settings
from django.db import close_old_connections, connection
from django.utils import timezone
from django.utils.module_loading import import_string

from jobs.lanes import Lanes
from jobs.models import BEAT, Worker
from jobs.periodic import run_periodically
from jobs.recovery import (
    OutageWatch,
    end_overdue_interactive_jobs,
    prune_embedded_broker,
    recover_lost_work,
)

lanes = Lanes()
hearing = OutageWatch()
at_shutdown = ExitStack()
# By queue.
warnings: dict[str, str] = {}


@shared_task(name="jobs.work_on")  # type: ignore[untyped-decorator]
def work_on(job_id: int) -> None:
    """The message only wakes the worker. The jobs' rows say what is to run next."""
    close_old_connections()
    lanes.fill()


def keep_house(name: str) -> None:
    for queue in lanes.queues:
        state = {"seen_at": timezone.now(), "warning": warnings.get(queue, "")}
        Worker.objects.update_or_create(name=name, queue=queue, defaults=state)
    hearing.reached_database()
    if hearing.can_judge:
        recover_lost_work()
    end_overdue_interactive_jobs()
    lanes.end_idle_processes()
    lanes.fill()
    prune_embedded_broker()


def check_machine() -> None:
    for queue, check in settings.WORKER_CHECKS.items():
        if queue in lanes.queues:
            warnings[queue] = import_string(check)()


@signals.worker_ready.connect  # type: ignore[untyped-decorator]
def _on_ready(sender: Any, **_: Any) -> None:
    lanes.queues = list(sender.app.amqp.queues.consume_from)
    # A check may take longer than a worker may be silent.
    threading.Thread(target=check_machine, daemon=True).start()
    chores = partial(keep_house, sender.hostname)
    at_shutdown.callback(Worker.objects.filter(name=sender.hostname).delete)
    at_shutdown.callback(lanes.close)
    at_shutdown.enter_context(run_periodically(chores, seconds=BEAT.total_seconds()))
    for queue, service in settings.WORKER_SERVICES.items():
        if queue in lanes.queues:
            at_shutdown.enter_context(import_string(service)())
    chores()


@signals.worker_shutting_down.connect  # type: ignore[untyped-decorator]
def _on_shutting_down(**_: Any) -> None:
    lanes.stopping.set()


@signals.worker_shutdown.connect  # type: ignore[untyped-decorator]
def _on_shutdown(**_: Any) -> None:
    # This thread's connection has been idle since the start, and may not have outlasted a restart.
    connection.close()
    at_shutdown.close()
