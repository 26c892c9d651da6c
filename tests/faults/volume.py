"""A small volume in memory, so that filling it leaves the machine's own disk alone."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress


class Unavailable(Exception):
    """This machine lacks something that the drill needs."""


class Volume:
    def __init__(self, path):
        self.path = path
        self._ballast = path / "ballast"

    def fill(self, *, leaving=0):
        assert self.path.is_mount()
        with self._ballast.open("ab", buffering=0) as ballast:
            # Others write and delete meanwhile, so the room is measured again after each try.
            while (room := shutil.disk_usage(self.path).free - leaving) > 0:
                with suppress(OSError):
                    os.posix_fallocate(ballast.fileno(), self._ballast.stat().st_size, room)

    def free(self):
        self._ballast.unlink(missing_ok=True)


@contextmanager
def small_volume(path, *, megabytes):
    path.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", path]
    mounting = subprocess.run(command, capture_output=True, text=True)
    if mounting.returncode:
        raise Unavailable(f"A tmpfs cannot be mounted: {mounting.stderr.strip()}")
    try:
        yield Volume(path)
    finally:
        # A process that has been killed may not have closed its files yet.
        subprocess.run(["umount", "--lazy", path], check=True)
