"""A site."""

import os
from collections.abc import Mapping
from typing import Self
from urllib.parse import quote

from chainmark_client.connection import Connection
from chainmark_client.project import AnswerKind, Project
from chainmark_client.routes import Routes


class Client(Routes):
    """A connection to a Chainmark site, which is checked at once. Paths lie under /api/v1/.

    Args:
        url: The site's address, with any prefix. By default CHAINMARK_URL.
        token: An API token. By default CHAINMARK_TOKEN.
        timeout: The seconds for which the site may be silent during one request.
        retry_for: The seconds for which one request is tried again, where that is safe.
        progress: Whether to draw progress bars. By default only in a terminal or a notebook.
        headers: More headers for the site, such as those that a proxy in front of it asks for.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 300,
        retry_for: float = 120,
        progress: bool | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        connection = Connection(
            _setting(url, "url", "CHAINMARK_URL"),
            _setting(token, "token", "CHAINMARK_TOKEN"),
            headers=headers or {},
            timeout=timeout,
            retry_for=retry_for,
        )
        super().__init__(connection, "")
        self._progress = progress
        try:
            connection.check()
        except BaseException:
            connection.close()
            raise

    def __repr__(self) -> str:
        return f"<Client {self._connection.site}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def project(self, slug: str) -> Project:
        """Open a project that you are a member of."""
        if not slug:
            raise ValueError("Give a project's slug.")
        found = self.get(f"projects/{quote(slug, safe='')}/")
        return Project(self._connection, found["slug"], progress=self._progress)

    def create_project(self, slug: str, *, answer_kind: AnswerKind, name: str = "") -> Project:
        """Make a project, in which you hold every role. For site admins."""
        made = self.post("projects/", slug=slug, name=name or slug, answer_kind=answer_kind)
        return Project(self._connection, made["slug"], progress=self._progress)


def _setting(given: str | None, name: str, variable: str) -> str:
    if value := (os.environ.get(variable, "") if given is None else given).strip():
        return value
    raise ValueError(f"Give the client a {name}, or set {variable}.")
