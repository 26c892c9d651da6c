"""A stored folder as a ZIP file that is written while it is sent."""

from collections.abc import Iterator
from io import RawIOBase
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZipFile

from django.core.files.storage import default_storage

from generation.folders import stored_keys

PIECE = 2**20


class _Outbox(RawIOBase):
    """Holds what was written until it is taken. It cannot seek, so zipfile never goes back."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def zipped(folder: str) -> Iterator[bytes]:
    """Yield the file in pieces. It is not compressed, since weights hardly shrink."""
    outbox = _Outbox()
    with ZipFile(outbox, "w") as archive:
        for key in stored_keys(folder):
            name = str(PurePosixPath(key).relative_to(PurePosixPath(folder).parent))
            with default_storage.open(key) as file, archive.open(name, "w", force_zip64=True) as to:
                for piece in file.chunks(PIECE):
                    to.write(piece)
                    yield outbox.take()
    yield outbox.take()
