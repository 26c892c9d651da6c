import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotation.models.questions import Score
from annotation.services.imports.writes import keep_upload
from annotation.services.webhooks.owners import revoke
from chainmark.backup import schema
from chainmark.backup.archive import FORMAT
from chainmark.backup.restore import RESTORED
from jobs.attempts import Attempt
from jobs.models import Job
from jobs.services import retry, start_job
from tests import make
from tests.api import Caller
from tests.api_routes import busy_project
from tests.backups import all_files, all_rows, empty_the_database
from tests.processes import PATIENCE_SECONDS, Running


@pytest.fixture
def busy():
    """A site with rows of nearly every kind, among them some that are easy to spoil."""
    site = busy_project()
    # As a restore leaves them.
    revoke(site.project.webhooks.all(), RESTORED)
    keep_upload(project=site.project, file=ContentFile(b"", name="empty.csv"))
    site.caller = Caller(site.people["lead"])
    site.caller.get("questions/")
    question = make.question(site.project, "Is “Zoë’s” 🐧 100% \\N,\r\nor\u2028%s?", facts=["é"])
    chain = make.chain(site.project, question, settings={"seed": 2**62, "top_p": 0.1, "stop": None})
    Score.objects.create(chain=chain, probability=1 / 3)
    site.people["lead"].user_permissions.add(all_rows()["auth.permission"][-1]["id"])
    return site


@pytest.fixture
def drop_tables():
    def drop_tables():
        schema.rebuild(schema.present_tables(), set())
        with connection.cursor() as cursor:
            cursor.execute("DROP TABLE django_migrations")
            cursor.execute("DROP TABLE cache")
        assert connection.introspection.table_names() == []

    yield drop_tables
    schema.migrate_forward()


def test_a_new_home_gets_nothing_on_a_full_disk_and_then_every_row_and_file(
    busy, file, move_out, drop_tables, monkeypatch
):
    def fill_at_the_second(storage, name, content, save=FileSystemStorage._save):
        save(storage, name, content)
        if len(all_files()) == 2:
            raise OSError(28, "No space left on device")
        return name

    before = all_rows(), all_files()
    assert {key.split("/")[0] for key in before[1]} == {"uploads", "snapshots", "models"}
    move_out()
    drop_tables()
    with monkeypatch.context() as patch:
        patch.setattr(FileSystemStorage, "_save", fill_at_the_second)
        with pytest.raises(CommandError, match="Nothing was restored: No space left on device"):
            call_command("restore", file)
    assert (connection.introspection.table_names(), all_files()) == ([], {})

    call_command("restore", file)
    assert (all_rows(), all_files()) == before

    assert busy.caller.get("questions/")["results"]
    assert busy.project.questions.filter(facts=["é"]).exists()
    last = before[0]["annotation.annotation"][-1]["id"]
    assert make.annotation(make.chain(busy.project)).pk > last


@pytest.mark.slow
@pytest.mark.postgresql
def test_to_sqlite_and_back_to_postgresql(busy, file, move_out, tmp_path):
    before = all_rows(), all_files()
    move_out()
    on_sqlite = {"DATABASE_URL": "", "CHAINMARK_HOME": str(tmp_path / "sqlite")}
    for arguments in [("restore", file), ("backup", second := tmp_path / "second.zip")]:
        with Running(*arguments, folder=tmp_path, environment=on_sqlite) as command:
            assert command.process.wait(PATIENCE_SECONDS) == 0
    assert (tmp_path / "sqlite" / "chainmark.sqlite3").exists()
    call_command("restore", second)
    assert (all_rows(), all_files()) == before


def test_a_job_that_was_under_way_fails_and_can_be_tried_again(file, move_out):
    waiting, running = (start_job(kind="import", queue="cpu", by=None) for _ in range(2))
    of_a_command = start_job(kind="import", queue="cpu", by=None, in_foreground=True)
    Attempt.claim(running.pk)
    move_out()
    call_command("restore", file)

    states = dict(Job.objects.values_list("pk", "state"))
    assert states == {waiting.pk: "waiting", running.pk: "failed", of_a_command.pk: "failed"}
    retry(running)
    assert Attempt.claim(running.pk)


def test_a_home_that_holds_data_is_refused(upload, file, move_out, refused):
    move_out()
    make.user()
    assert refused(file).startswith("This home holds data.")


def test_the_storage_may_hold_the_same_files_but_no_others(upload, file, refused):
    before = all_rows(), all_files()
    call_command("backup", file)
    empty_the_database()
    call_command("restore", file)
    assert (all_rows(), all_files()) == before

    empty_the_database()
    with default_storage.open(upload.file.name, "ab") as stored:
        stored.write(b"How?\n")
    assert refused(file).startswith(f"The storage holds another file as {upload.file.name}.")


def test_a_backup_or_a_database_of_a_newer_release_is_refused(file, move_out, altered, refused):
    move_out()
    for newer in [{"format": FORMAT + 1, "tables": None}, {"migrations": [["jobs", "9999_new"]]}]:
        copy = altered(lambda manifest, _, newer=newer: manifest.update(newer, release="9.0"))
        assert "from a newer release of Chainmark, 9.0." in refused(copy)

    recorder = MigrationRecorder(connection)
    recorder.record_applied("jobs", "9999_new")
    try:
        assert refused(file).startswith("A newer release of Chainmark has used this database.")
        with pytest.raises(CommandError, match="A newer release"):
            call_command("backup", file)
    finally:
        recorder.record_unapplied("jobs", "9999_new")


def test_no_path_leads_out_of_the_storage(upload, file, move_out, altered, refused, tmp_path):
    move_out()
    for key in ["../escaped", "uploads/../../escaped", f"{tmp_path}/escaped", "..\\escaped"]:

        def add(manifest, members, key=key):
            manifest["files"].append(key)
            members[f"files/{key}"] = b"!"

        assert refused(altered(add)).endswith("is not a valid path in the storage.")
    assert not list(tmp_path.rglob("escaped"))

    def point_a_row_out(_, members):
        table = "tables/annotation.upload.jsonl"
        members[table] = members[table].replace(b"uploads/", b"../")

    assert refused(altered(point_a_row_out)).endswith("is not a valid path in the storage.")


def test_rows_that_do_not_fit_are_refused(upload, file, move_out, altered, refused):
    move_out()
    projects = "tables/annotation.project.jsonl"

    def orphan(manifest, members):
        manifest["tables"]["annotation.project"]["rows"], members[projects] = 0, b""

    for change, reason in [
        (orphan, "foreign key"),
        (lambda _, members: members.pop(projects), "it lacks"),
        (lambda _, members: members.update({projects: b""}), "has 0 rows, not 1"),
        (lambda _, members: members.update({projects: b"[1]\n"}), "cannot take a row of"),
        (lambda manifest, _: manifest["tables"].pop("jobs.job"), "disagree about 'jobs.job'"),
        (lambda manifest, _: manifest["tables"]["jobs.job"]["columns"].pop(), "the columns of"),
    ]:
        assert reason in refused(altered(change))
