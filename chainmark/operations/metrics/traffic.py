"""What one web server has served: its requests and its submits."""

import os
import shutil
from contextlib import suppress
from http import HTTPMethod
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from prometheus_client import CollectorRegistry, Counter, Histogram
from prometheus_client.multiprocess import MultiProcessCollector

from annotation.services.editor.submit import submitted
from chainmark.operations.metrics.folder import FOLDER_VARIABLE

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 10, 30)
METHODS = frozenset(method.value for method in HTTPMethod)
FEWEST_FREE_BYTES = 2**20


class Traffic:
    def __init__(self) -> None:
        self._folder = os.environ.get(FOLDER_VARIABLE)
        self._durations = Histogram(
            "chainmark_request_duration_seconds",
            "The time that Chainmark took to answer a request.",
            ["route", "method", "status"],
            buckets=BUCKETS,
            registry=None,
        )
        self._submits = Counter(
            "chainmark_submits", "Submits that stored a revision.", ["revision"], registry=None
        )
        self._series: dict[tuple[str, ...], Any] = {}
        # From zero, since Prometheus sees no rise in a series' first value.
        for revision in ("first", "later"):
            self._series_of(self._submits, revision)
        submitted.connect(self._count_submit)

    def count_request(self, request: HttpRequest, response: HttpResponse, seconds: float) -> None:
        """No label holds anything that the client chose, so their number is bounded."""
        method = request.method if request.method in METHODS else "other"
        status = f"{response.status_code // 100}xx"
        if series := self._series_of(self._durations, _route_of(request), str(method), status):
            series.observe(seconds)

    def register(self, registry: CollectorRegistry, *, has_siblings: bool) -> None:
        """Add the counts of all processes, or none: one's alone would seem to rise and fall."""
        if self._folder:
            MultiProcessCollector(registry, self._folder)  # type: ignore[no-untyped-call]
        elif not has_siblings:
            registry.register(self._durations)
            registry.register(self._submits)

    def _count_submit(self, *, is_first: bool, **_: Any) -> None:
        if series := self._series_of(self._submits, "first" if is_first else "later"):
            series.inc()

    def _series_of(self, metric: Counter | Histogram, *labels: str) -> Any:
        """None if a new series has no room. On a full disk, a mapped file kills its writer."""
        if labels not in self._series:
            with suppress(OSError):
                if not self._folder or shutil.disk_usage(self._folder).free >= FEWEST_FREE_BYTES:
                    self._series[labels] = metric.labels(*labels)
        return self._series.get(labels)


def _route_of(request: HttpRequest) -> str:
    if request.resolver_match:
        return request.resolver_match.view_name
    return "static" if request.path.startswith(str(settings.STATIC_URL)) else "unmatched"
