from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.mixins import DestroyModelMixin, ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.paging import PAGING
from accounts.api.serializers import ModelSerializer, refuse_unknown
from accounts.api.views import ViewSet
from generation.models import Server
from generation.servers.saving import save_server
from generation.servers.views import ONLY_ADMINS


class ServerSerializer(ModelSerializer[Server]):
    key = serializers.CharField(
        write_only=True, required=False, allow_blank=True, help_text="Empty, it is removed."
    )
    has_key = serializers.BooleanField(read_only=True)

    class Meta:
        model = Server
        fields = ["name", "address", "model", "is_chat", "concurrency", "timeout", "key", "has_key"]


class Servers(ListModelMixin, RetrieveModelMixin, DestroyModelMixin, ViewSet):
    """OpenAI-compatible servers, for site admins. A project names one as `server:NAME`."""

    queryset = Server.objects.all()
    serializer_class = ServerSerializer
    lookup_field, lookup_value_converter = "name", "slug"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not self.user.is_superuser:
            raise PermissionDenied(ONLY_ADMINS)
        refuse_unknown(request.query_params, PAGING)

    def create(self, request: Request) -> Response:
        given = self.read(ServerSerializer)
        key = given.pop("key", None)
        return self.show(save_server(Server(**given), key=key), status=201)

    def partial_update(self, request: Request, **_: Any) -> Response:
        """A new address needs the key again."""
        server = self.get_object()
        given = self.read(ServerSerializer, instance=server, partial=True)
        key = given.pop("key", None)
        vars(server).update(given)
        return self.show(save_server(server, key=key))
