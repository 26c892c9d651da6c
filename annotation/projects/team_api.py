"""Members, annotators and invitations."""

from typing import Any

from django.db.models import F
from django.db.models.functions import Now
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.projects.access import LEADS, STAFF
from annotation.projects.api_access import ProjectViewSet
from annotation.projects.models import Annotator, Invitation, Membership
from annotation.projects.serializers import (
    AnnotatorSerializer,
    InvitationSerializer,
    LinkSerializer,
    MemberSerializer,
)
from annotation.projects.team import invite, set_roles, withdraw


class Members(ListModelMixin, RetrieveModelMixin, ProjectViewSet):
    """The people in the project. They join by invitation."""

    readers = writers = LEADS
    queryset = (
        Membership.objects.filter(user__annotators__project=F("project"))
        .annotate(annotator=F("user__annotators"), username=F("user__username"))
        .select_related("user")
    )
    serializer_class = MemberSerializer
    lookup_field, lookup_value_converter = "username", "str"

    def update(self, request: Request, username: str, **_: Any) -> Response:
        """Give a member exactly these roles. A site admin may join a project in this way."""
        user = self.user if username == self.user.username else self.get_object().user
        set_roles(project=self.project, user=user, by=self.user, **self.read(MemberSerializer))
        return self.show(self.get_object())

    def destroy(self, request: Request, **_: Any) -> Response:
        """Remove a member. Their work stays, and their places are freed."""
        set_roles(project=self.project, user=self.get_object().user, roles=[], by=self.user)
        return Response(status=204)


class Annotators(ListModelMixin, ProjectViewSet):
    """Whom annotations belong to: members, former members, and those named in imported files."""

    readers = STAFF
    queryset = Annotator.objects.select_related("user")
    serializer_class = AnnotatorSerializer


class Invitations(ListModelMixin, ProjectViewSet):
    """The invitations that have been neither used nor withdrawn, and have not expired."""

    readers = writers = LEADS
    queryset = Invitation.objects.filter(expires_at__gt=Now())
    serializer_class = InvitationSerializer

    @extend_schema(responses={201: LinkSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Make a link that lets one person join."""
        path = invite(project=self.project, by=self.user, **self.read(InvitationSerializer))
        return self.show({"link": request.build_absolute_uri(path)}, LinkSerializer, status=201)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Withdraw it."""
        withdraw(self.get_object(), by=self.user)
        return Response(status=204)
