"""What drf-spectacular cannot work out for itself."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction

from accounts.api.errors import ErrorReply
from accounts.api.serializers import Shaped


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        if (operation := super().get_operation(*args, **kwargs)) is None:
            return None
        error = {"application/json": {"schema": self.resolve_serializer(ErrorReply, "response").ref}}
        operation["responses"]["4XX"] = {"description": "Any error.", "content": error}
        if roles := getattr(self.view, "roles_for", None):
            admitted = " or ".join(f"`{role}`" for role in sorted(roles(self.method)))
            description = f"{operation.get('description', '')}\n\nRole: {admitted}."
            operation["description"] = description.strip()
        return operation


class ShapedSchema(OpenApiSerializerFieldExtension):
    target_class = Shaped

    def map_serializer_field(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        # A shape is the same both ways, so it needs no twin for requests.
        return auto_schema.resolve_serializer(self.target.shape, "response").ref


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "accounts.api.admitting.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
