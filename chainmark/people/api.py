from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.serializers import ModelSerializer, Serializer
from accounts.api.views import AdminViewSet
from accounts.models import User
from annotation.web.projects.serializers import LinkSerializer
from chainmark.people.services import (
    anonymise,
    issue_reset_link,
    set_active,
    set_admin,
    unlink_single_sign_on,
)


class PersonSerializer(ModelSerializer[User]):
    email = serializers.CharField(read_only=True, help_text="It may be empty.")
    is_active = serializers.BooleanField()
    is_site_admin = serializers.BooleanField(source="is_superuser")

    class Meta:
        model = User
        read_only_fields = [
            "id",
            "username",
            "email",
            "is_anonymised",
            "is_crowd_worker",
            "last_login",
        ]
        fields = [*read_only_fields, "is_active", "is_site_admin"]


class AnonymisingSerializer(Serializer):
    username = serializers.CharField(help_text="Their username, as confirmation.")


class PersonViewSet(ListModelMixin, RetrieveModelMixin, AdminViewSet):
    """Every account, for site admins."""

    queryset = User.objects.all()
    serializer_class = PersonSerializer

    @transaction.atomic
    def partial_update(self, request: Request, **_: Any) -> Response:
        """Deactivating ends their sign-ins and tokens."""
        person, given = self.get_object(), self.read(PersonSerializer, partial=True)
        if "is_active" in given:
            set_active(person, given["is_active"], by=self.user)
        if "is_superuser" in given:
            set_admin(person, given["is_superuser"], by=self.user)
        return self.show(person)

    @extend_schema(request=None, responses={201: LinkSerializer})
    @action(["post"], detail=True, url_path="reset-link")
    def reset_link(self, request: Request, **_: Any) -> Response:
        """Make a link at which they choose a new password. It is mailed to them, if it can be."""
        link = issue_reset_link(self.get_object(), by=self.user)
        return self.show(link, LinkSerializer, status=201)

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="unlink-single-sign-on")
    def unlink(self, request: Request, **_: Any) -> Response:
        """Let them sign in with a password alone, whatever the provider says."""
        unlink_single_sign_on(person := self.get_object(), by=self.user)
        return self.show(person)

    @extend_schema(request=AnonymisingSerializer)
    @action(["post"], detail=True)
    def anonymise(self, request: Request, **_: Any) -> Response:
        """Erase their name and address, and keep their work. It cannot be undone."""
        person = self.get_object()
        anonymise(person, by=self.user, **self.read(AnonymisingSerializer))
        return self.show(person)
