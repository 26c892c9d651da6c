from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.serializers import Serializer
from annotation.models.crowd import Crowd, CrowdWorker
from annotation.models.projects import LEADS
from annotation.models.rounds import Round
from annotation.services.crowd.pay import records_of
from annotation.services.crowd.writes import crowd_of, make_resume_link, save_crowd, stop_worker
from annotation.web.crowd.serializers import (
    CrowdSerializer,
    CrowdWorkerSerializer,
    ResumeLinkSerializer,
)
from annotation.web.crowd.views import workers_file
from annotation.web.viewsets import ProjectViewSet


def _crowd_of(round: Round) -> Crowd:
    if crowd := crowd_of(round):
        return crowd
    raise NotFound(f"{round} has no crowd. A PUT to its crowd/ makes the link.")


class CrowdViewSet(ProjectViewSet):
    """The link at which a platform's workers join a round."""

    readers = writers = LEADS
    queryset = Round.objects.all()
    serializer_class = CrowdSerializer

    @action(["get"], detail=True)
    def crowd(self, request: Request, **_: Any) -> Response:
        """The round's link for a hired crowd, with its settings."""
        return self.show(_crowd_of(self.get_object()))

    @crowd.mapping.put
    def save(self, request: Request, **_: Any) -> Response:
        """Make the link, or change the settings given. `is_open: false` closes it."""
        return self.show(save_crowd(self.get_object(), by=self.user, **self.read(CrowdSerializer)))

    @extend_schema(responses={(200, "text/csv"): bytes})
    @action(["get"], detail=True, url_path="crowd/download")
    def download(self, request: Request, **_: Any) -> FileResponse:
        """Each worker's count, time and quality, as CSV."""
        return workers_file(_crowd_of(self.get_object()), by=self.user)


class CrowdWorkerViewSet(ProjectViewSet):
    """Those who have started at a round's link, each with their count, time and quality."""

    readers = writers = LEADS
    queryset = CrowdWorker.objects.select_related("annotator__user")
    project_path = "annotator__project"
    serializer_class = CrowdWorkerSerializer

    def get_crowd(self) -> Crowd:
        return _crowd_of(get_object_or_404(self.project.rounds, pk=self.kwargs["round"]))

    def get_queryset(self) -> QuerySet[CrowdWorker]:
        return super().get_queryset().filter(crowd=self.get_crowd())

    def list(self, request: Request, **_: Any) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        records = self.get_serializer(records_of(self.get_crowd(), page), many=True)
        return self.get_paginated_response(records.data)

    @extend_schema(request=None, responses={201: ResumeLinkSerializer})
    @action(["post"], detail=True, url_path="resume-link")
    def resume_link(self, request: Request, **_: Any) -> Response:
        """Make a link that moves the worker's account to the browser in which it is opened."""
        self.read(Serializer)
        link = make_resume_link(self.get_object(), by=self.user)
        return self.show(link, ResumeLinkSerializer, status=201)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def stop(self, request: Request, **_: Any) -> Response:
        """End a worker's part with the screen-out code, and free their place."""
        self.read(Serializer)
        stop_worker(worker := self.get_object(), by=self.user)
        return self.show(records_of(worker.crowd, [worker])[0])
