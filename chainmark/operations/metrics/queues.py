"""The state of the whole site's queues, read from the database at each scrape."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from django.db import Error, connection
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from chainmark.operations.status import QueueStatus, queue_statuses

# Well within the 10 s that Prometheus waits by default.
PATIENCE_SECONDS = 3

logger = logging.getLogger(__name__)


class QueueCollector(Collector):
    def __init__(self) -> None:
        # A database that hangs, as one does behind a pooler, then holds up only this thread.
        self._reader = ThreadPoolExecutor(max_workers=1)

    def collect(self) -> Iterator[Metric]:
        queues = self._read()
        yield GaugeMetricFamily(
            "chainmark_database_up", "1 if the database answered.", value=queues is not None
        )
        # With no database the others are unknown, and zero would be a claim.
        if queues is not None:
            yield from _gauges(queues)

    def _read(self) -> list[QueueStatus] | None:
        reading = self._reader.submit(_read_and_disconnect)
        try:
            return reading.result(PATIENCE_SECONDS)
        except (Error, TimeoutError) as error:
            reading.cancel()
            logger.error("The database does not answer: %r", error)
            return None


def _read_and_disconnect() -> list[QueueStatus]:
    try:
        return queue_statuses()
    finally:
        connection.close()


def _gauges(queues: list[QueueStatus]) -> list[Metric]:
    jobs = GaugeMetricFamily(
        "chainmark_jobs", "Jobs that are waiting or running.", labels=["queue", "state"]
    )
    ages = GaugeMetricFamily(
        "chainmark_oldest_waiting_job_age_seconds",
        "The longest that a waiting job has waited, or 0.",
        labels=["queue"],
    )
    workers = GaugeMetricFamily(
        "chainmark_workers_alive", "Workers that are answering.", labels=["queue"]
    )
    now = timezone.now()
    for queue in queues:
        jobs.add_metric([queue.name, "waiting"], queue.waiting)
        jobs.add_metric([queue.name, "running"], queue.running)
        ages.add_metric([queue.name], max((now - (queue.waiting_since or now)).total_seconds(), 0))
        workers.add_metric([queue.name], len(queue.workers))
    return [jobs, ages, workers]
