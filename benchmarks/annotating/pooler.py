"""PgBouncer in transaction mode, with its default pool, in front of one database."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from psycopg2.extensions import parse_dsn

from benchmarks.servers import free_port, serving

CONFIGURATION = """
[databases]
pooled = {database}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
"""


@contextmanager
def pooled(database: str) -> Iterator[str]:
    """Yield the URL that leads to the database through the pooler."""
    port, parts = free_port(), parse_dsn(database)
    named = [name for name in ("host", "port", "dbname", "user", "password") if name in parts]
    target = " ".join("{}='{}'".format(name, parts[name].replace("'", "''")) for name in named)
    with TemporaryDirectory() as folder:
        file = Path(folder, "pgbouncer.ini")
        file.write_text(CONFIGURATION.format(database=target, port=port))
        # It refuses to run as root.
        user = ["--user", "nobody"] if os.geteuid() == 0 else []
        with serving(["pgbouncer", *user, file], os.environ, file.parent, port, is_up=_listens):
            yield f"postgres://anyone@127.0.0.1:{port}/pooled"


def _listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
