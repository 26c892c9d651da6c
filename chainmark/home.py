"""The folder that holds all of a site's state."""

import secrets
from pathlib import Path

from filelock import FileLock


def secret_key(home: Path) -> str:
    """Return the home's secret key, making it the first time."""
    path = home / "secret_key"
    with FileLock(home / "secret_key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
