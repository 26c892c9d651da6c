import time

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest

from chainmark.middleware import Handler
from chainmark.operations.metrics.queues import QueueCollector
from chainmark.operations.metrics.traffic import Traffic

PATHS = ("/metrics", "/metrics/")


class MetricsMiddleware:
    """Time every request, and answer scrapes.

    A scrape is answered here and not by a view. Prometheus asks each machine at its own address,
    which the later middleware would refuse as an unknown host, or redirect to the site's URL.
    """

    def __init__(self, get_response: Handler) -> None:
        if not settings.METRICS_TOKEN:
            raise MiddlewareNotUsed
        self.get_response = get_response
        self.traffic, self.queues = Traffic(), QueueCollector()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path_info in PATHS:
            return self.scrape(request)
        began = time.perf_counter()
        response = self.get_response(request)
        self.traffic.count_request(request, response, time.perf_counter() - began)
        return response

    def scrape(self, request: HttpRequest) -> HttpResponse:
        if not _has_token(request):
            return HttpResponse(
                "Send CHAINMARK_METRICS_TOKEN as a bearer token.\n",
                content_type="text/plain",
                status=401,
                headers={"WWW-Authenticate": "Bearer"},
            )
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        registry = CollectorRegistry()
        registry.register(self.queues)
        self.traffic.register(registry, has_siblings=request.META["wsgi.multiprocess"])
        return HttpResponse(
            generate_latest(registry),
            content_type=CONTENT_TYPE_PLAIN_0_0_4,
            headers={"Cache-Control": "no-store"},
        )


def _has_token(request: HttpRequest) -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    is_right = constant_time_compare(token.strip(), settings.METRICS_TOKEN)
    return is_right and scheme.lower() == "bearer"
