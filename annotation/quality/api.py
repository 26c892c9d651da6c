"""The figures of a project and of a round."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.projects.access import LEADS, STAFF
from annotation.projects.api_access import ProjectViewSet
from annotation.quality.counts import project_stats
from annotation.quality.figures import figures_at_hand, renew_figures
from annotation.quality.serializers import FiguresSerializer, StatsSerializer
from annotation.rounds.models import Round


class ProjectFigures(ProjectViewSet):
    readers = STAFF
    serializer_class = StatsSerializer
    lookup_url_kwarg, lookup_value_converter = "project", "slug"

    @action(["get"], detail=True)
    def stats(self, request: Request, **_: Any) -> Response:
        """Counts and agreement, as `chainmark stats --json` prints them."""
        return self.show(project_stats(self.project))


class RoundFigures(ProjectViewSet):
    readers = writers = LEADS
    queryset = Round.objects.all()
    serializer_class = FiguresSerializer

    @action(["get"], detail=True)
    def figures(self, request: Request, **_: Any) -> Response:
        """The figures of its page. A large round's are kept, and as old as `made_at`."""
        round = self.get_object()
        return self.show(figures_at_hand(round) or renew_figures(round))

    @extend_schema(request=None)
    @figures.mapping.post
    def renew(self, request: Request, **_: Any) -> Response:
        """Work its figures out afresh."""
        return self.show(renew_figures(self.get_object()))
