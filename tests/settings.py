"""The real settings, on a throwaway home."""

import atexit
import os
import shutil
import tempfile

os.environ["CHAINMARK_HOME"] = tempfile.mkdtemp(prefix="chainmark-tests-")

from chainmark.settings import *  # noqa: F403
from chainmark.settings import DATABASES, HOME

atexit.register(shutil.rmtree, HOME, ignore_errors=True)

ALLOWED_HOSTS = ["testserver", "localhost", "127.0.0.1"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
API_REQUESTS_PER_MINUTE = 0

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
# On disk, since threads share it. Named by process, so that two runs can share a server.
_is_sqlite = _database["ENGINE"].endswith("sqlite3")
_database["TEST"] = {"NAME": str(HOME / "test.sqlite3") if _is_sqlite else f"test_{os.getpid()}"}
