"""The folder in which the web server's processes keep their counts, one file each.

Every start has a new folder, so it never adds in the counts of an earlier start or another site.
The folder is not in the home, which several machines may share.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

# prometheus-client reads it once, when it is imported.
FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
PREFIX, SUFFIX = "chainmark-", ".metrics"


@contextmanager
def metrics_environment() -> Iterator[dict[str, str]]:
    """Yield the variables that make a web server's processes count together."""
    if not settings.METRICS_TOKEN:
        yield {}
        return
    _remove_abandoned_folders()
    new = Path(tempfile.mkdtemp(prefix=PREFIX))
    with _locked(new):
        # Only now, or another start could take it for abandoned.
        folder = new.rename(f"{new}{SUFFIX}")
        try:
            yield {FOLDER_VARIABLE: str(folder)}
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned_folders() -> None:
    """A start that was killed leaves its folder behind, unlocked."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*{SUFFIX}"):
        # It is in use, or another user's.
        with suppress(OSError), _locked(folder):
            shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock is on the folder itself, which also keeps systemd from clearing it as old."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
