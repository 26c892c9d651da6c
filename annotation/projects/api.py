"""Projects and their error types."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.admins import ONLY_ADMINS
from accounts.api.paging import PAGING
from accounts.api.serializers import refuse_unknown
from accounts.api.views import ViewSet
from annotation.projects.access import EVERYONE, LEADS, projects_of
from annotation.projects.api_access import ProjectViewSet
from annotation.projects.error_types import save_error_type
from annotation.projects.models import ErrorType, Project
from annotation.projects.saving import create_project, save_settings
from annotation.projects.serializers import (
    ErrorTypeSerializer,
    NewProjectSerializer,
    ProjectSerializer,
)
from annotation.text.answers import AnswerKind


class Projects(ListModelMixin, ViewSet):
    """The projects that you may enter."""

    queryset = Project.objects.none()
    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return projects_of(self.user)

    def filter_queryset(self, queryset: Any) -> Any:
        refuse_unknown(self.request.query_params, PAGING)
        return queryset

    @extend_schema(request=NewProjectSerializer)
    def create(self, request: Request) -> Response:
        """Make a project, in which you hold every role. For site admins."""
        if not self.user.is_superuser:
            raise PermissionDenied(ONLY_ADMINS)
        given = self.read(NewProjectSerializer)
        made = create_project(kind=AnswerKind(given.pop("answer_kind")), by=self.user, **given)
        return self.show(self.get_queryset().get(pk=made.pk), status=201)


class Settings(ProjectViewSet):
    """One project."""

    readers, writers = EVERYONE, LEADS
    serializer_class = ProjectSerializer
    lookup_url_kwarg, lookup_value_converter = "project", "slug"

    def retrieve(self, request: Request, **_: Any) -> Response:
        return self.show(self.project)

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change its settings."""
        save_settings(self.edit(self.project))
        return self.show(self.project)


class ErrorTypes(ListModelMixin, RetrieveModelMixin, ProjectViewSet):
    """The project's error types, retired ones included."""

    readers, writers = EVERYONE, LEADS
    queryset = ErrorType.objects.all()
    serializer_class = ErrorTypeSerializer
    lookup_field, lookup_value_converter = "key", "slug"

    def create(self, request: Request, **_: Any) -> Response:
        """Add a type. Its key is made from its name."""
        new = ErrorType(**self.read(ErrorTypeSerializer))
        return self.show(save_error_type(self.project, new), status=201)

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Reword or retire a type. Past annotations do not change."""
        return self.show(save_error_type(self.project, self.edit(self.get_object())))
