"""Pages of a list, for components/pages.html."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

PER_PAGE = 50


class PartialPaginator(Paginator):  # type: ignore[type-arg]
    """Over the start of a list, so that its `count` is not the list's."""

    is_partial = True


def page_of(request: HttpRequest, rows: QuerySet[Any], *order: Any) -> Page[Any]:
    """The page that the address asks for."""
    return page_among(request, rows.order_by(*order).values_list("pk", flat=True), rows)


def page_among(request: HttpRequest, ids: Any, rows: QuerySet[Any]) -> Page[Any]:
    """Page through ids and fetch only the page's rows, so that a late page joins no more."""
    return _with_rows(Paginator(ids, PER_PAGE).get_page(request.GET.get("page")), rows)


def uncounted_page(request: HttpRequest, ids: Any, rows: QuerySet[Any]) -> Page[Any]:
    """Like `page_among`, but it reads only as far as shows whether another page follows."""
    asked = request.GET.get("page", "")
    number = max(int(asked[:9]), 1) if asked.isdecimal() else 1
    first = list(ids[: number * PER_PAGE + 1])
    paginator = PartialPaginator if len(first) > number * PER_PAGE else Paginator
    return _with_rows(paginator(first, PER_PAGE).get_page(number), rows)


def _with_rows(page: Page[Any], rows: QuerySet[Any]) -> Page[Any]:
    wanted = list(page.object_list)
    found = rows.in_bulk(wanted)
    page.object_list = [found[pk] for pk in wanted if pk in found]
    return page
