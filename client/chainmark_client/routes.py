"""Any route of the API, by its path."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import IO, Any
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from chainmark_client.connection import Connection
from chainmark_client.rows import Row, Rows, to_json

Query = list[tuple[str, Any]]

_LARGEST_PAGE = 1_000


class Routes:
    """The routes under one path. A path may have a query, and needs no slash at either end."""

    def __init__(self, connection: Connection, base: str) -> None:
        self._connection, self._base = connection, base

    def request(
        self, method: str, path: str, *, params: Mapping[str, Any] | None = None, json: Any = None
    ) -> Any:
        """Send a request, and return the reply's JSON, or None if it has no content."""
        route, query = self._locate(path, params or {})
        body = {"content": to_json(json), "headers": {"Content-Type": "application/json"}}
        options = {} if json is None else body
        return self._connection.request(method.upper(), route, params=query, **options)

    def get(self, path: str = "", /, **params: Any) -> Any:
        """Read one thing. For a list, use `list` or `iterate`, which read every page."""
        return self.request("GET", path, params=params)

    def post(self, path: str, /, **body: Any) -> Any:
        return self.request("POST", path, json=body)

    def put(self, path: str, /, **body: Any) -> Any:
        return self.request("PUT", path, json=body)

    def patch(self, path: str = "", /, **body: Any) -> Any:
        return self.request("PATCH", path, json=body)

    def delete(self, path: str, /) -> Any:
        return self.request("DELETE", path)

    def list(self, path: str, /, **filters: Any) -> Rows:
        """Return every row of a list."""
        return list(self.iterate(path, **filters))

    def iterate(self, path: str, /, **filters: Any) -> Iterator[Row]:
        """Yield every row of a list, with one page in memory at a time."""
        route, query = self._locate(path, filters)
        while True:
            match self._connection.request("GET", route, params=query):
                case {"results": rows, "next": str(link)}:
                    yield from rows
                    # Only the query is taken, since a proxy may have changed the link's host.
                    following = dict(parse_qsl(urlsplit(link).query))
                    query = [*({"page_size": _LARGEST_PAGE} | following).items()]
                case {"results": rows, "next": None} | [*rows]:
                    yield from rows
                    return
                case _:
                    raise ValueError(f"{path!r} is not a list. Read it with get().")

    def upload(self, path: str, file: str | PathLike[str], /, **fields: Any) -> Any:
        """Post a file, with the other fields of its form."""
        with Path(file).open("rb") as opened:
            return self._upload(path, Path(file).name, opened, fields)

    def download(self, path: str, to: str | PathLike[str], /, **params: Any) -> Path:
        """Save a file. If the download fails, an existing file is left as it was."""
        route, query = self._locate(path, params)
        target = Path(to)
        partial = target.with_name(f".{uuid4().hex}.part")
        try:
            with partial.open("wb") as file:
                self._connection.download(route, file, params=query)
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def _upload(self, path: str, name: str, file: IO[bytes], fields: Row) -> Any:
        route, query = self._locate(path, {})
        # A form has no nesting, so the site takes an object as JSON text.
        form = {key: to_json(v) if isinstance(v, Mapping) else v for key, v in fields.items()}
        files = {"file": (name, file)}
        return self._connection.request("POST", route, params=query, data=form, files=files)

    def _locate(self, path: str, params: Mapping[str, Any]) -> tuple[str, Query]:
        """Return the path under /api/v1/, and the whole query.

        A filter that is None or empty is sent, for the site to refuse. Left out, it would widen
        the request to every row.
        """
        parts = urlsplit(path)
        names = [name for name in f"{self._base}/{parts.path}".split("/") if name]
        if parts.scheme or parts.netloc or "#" in path or {".", ".."} & set(names):
            raise ValueError(f'{path!r} is not a path in the API, such as "rounds/3/".')
        query = [*parse_qsl(parts.query, keep_blank_values=True), *params.items()]
        return "".join(f"{name}/" for name in names), query
