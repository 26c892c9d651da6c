from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request


class Cursors(CursorPagination):
    """Oldest first, so that rows which arrive meanwhile come at the end and none is missed."""

    ordering = "pk"
    page_size = 100
    max_page_size = 1_000
    page_size_query_param = "page_size"
    page_size_query_description = f"By default {page_size}, and at most {max_page_size}."
    cursor_query_description = "Part of the `next` and `previous` addresses."

    def decode_cursor(self, request: Request) -> Cursor | None:
        try:
            cursor = super().decode_cursor(request)
            if cursor and cursor.position is not None:
                int(cursor.position)
        except (NotFound, ValueError):
            raise ValidationError({"cursor": ["Follow `next` or `previous` as it is."]}) from None
        return cursor
