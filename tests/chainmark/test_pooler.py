"""The site behind a real PgBouncer in transaction mode."""

import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.core.management import call_command
from django.db import connection
from django.urls import reverse

from annotation.services.guidelines import mark_read
from tests import make
from tests.processes import Running, free_ports

pytestmark = pytest.mark.postgresql

# Whatever a transaction leaves in its session is discarded, so relying on that fails every time.
CONFIG = """
[databases]
{NAME} = host={HOST} port={PORT} user={USER} {password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_reset_query = DISCARD ALL
server_reset_query_always = 1
"""


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@pytest.fixture
def pooled(transactional_db, tmp_path):
    """Send this thread's queries, and those of new threads, through PgBouncer."""
    if not (program := shutil.which("pgbouncer")):
        pytest.skip("pgbouncer is not on PATH")
    [port], database = free_ports(1), connection.settings_dict
    direct = {"HOST": database["HOST"], "PORT": database["PORT"] or 5432}
    password = f"password={database['PASSWORD']}" if database["PASSWORD"] else ""
    config = tmp_path / "pgbouncer.ini"
    config.write_text(CONFIG.format(**database | direct, port=port, password=password))
    # It refuses to run as root.
    user = ["--user", "nobody"] if os.geteuid() == 0 else []
    with Running(*user, config, folder=tmp_path, environment={}, program=[program]) as pooler:
        pooler.wait_for(lambda: listens(port))
        connection.close()
        database.update(HOST="127.0.0.1", PORT=port)
        yield
        connection.close()
        database.update(direct)
    assert "login attempt" in pooler.output


def test_ten_people_annotate_at_once_and_every_request_succeeds(pooled, project, signed_in):
    round = make.open_round(project, 60)
    team = [make.annotator(project) for _ in range(10)]

    def annotate_five(annotator):
        try:
            mark_read(annotator, 1)
            client, statuses = signed_in(annotator.user), []
            for _ in range(5):
                draft = make.draft(annotator)
                sent = {"save": make.save(draft).model_dump_json()}
                for route in ("save", "submit"):
                    url = reverse(route, args=[project.slug, draft.key])
                    statuses.append(
                        client.post(url, sent, headers={"HX-Request": "true"}).status_code
                    )
            return statuses
        finally:
            connection.close()

    with ThreadPoolExecutor(len(team)) as pool:
        assert list(pool.map(annotate_five, team)) == [[204, 200] * 5] * 10
    assert round.annotations.count() == 50


def test_commands_that_read_many_rows_work(pooled, project, tmp_path):
    for _ in range(10):
        make.annotation(make.chain(project))

    call_command("hold-out", "--project", project.slug)
    call_command("export", "--project", project.slug, "--output", tmp_path / "export.jsonl")
    call_command("backup", tmp_path / "backup.zip")

    assert project.questions.filter(split="test").count() == 2
    assert len((tmp_path / "export.jsonl").read_text().splitlines()) == 10
    assert (tmp_path / "backup.zip").stat().st_size


def test_a_large_round_has_its_table_sampled(pooled, project, monkeypatch):
    monkeypatch.setattr("jobs.table_statistics.BULK_ROWS", 3)
    make.open_round(project, 3)
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'annotation_assignment'")
        assert cursor.fetchone() == (3,)
