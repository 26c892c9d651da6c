"""A backup outlives its release. The releases here are migrations of the `chainmark` app."""

import sys
from importlib import invalidate_caches

import pytest
from django.core.management import call_command
from django.db import connection

from chainmark.backup import schema

FIRST = """migrations.CreateModel("Memo", [
    ("id", models.BigAutoField(primary_key=True)),
    ("text", models.TextField()),
    ("project", models.ForeignKey("annotation.Project", models.CASCADE)),
])"""
COPY = """migrations.RunSQL(
    "INSERT INTO chainmark_memo (text, project_id) "
    "SELECT upper(text), project_id FROM chainmark_memo", ""
)"""
RENAME = """migrations.RenameField("Memo", "text", "words"),
    migrations.AddField("Memo", "votes", models.IntegerField(default=7))"""


@pytest.fixture
def add_migration(settings, tmp_path, monkeypatch):
    def add_migration(name, operations, after, replaces=()):
        (package / f"{name}.py").write_text(
            "from django.db import migrations, models\n"
            "class Migration(migrations.Migration):\n"
            f"  dependencies, replaces = [{after}], {[('chainmark', each) for each in replaces]}\n"
            f"  operations = [{operations}]\n"
        )
        invalidate_caches()

    (package := tmp_path / "releases").mkdir()
    (package / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = settings.MIGRATION_MODULES | {"chainmark": "releases"}
    yield add_migration
    execute("DROP TABLE IF EXISTS chainmark_memo")
    execute("DELETE FROM django_migrations WHERE app = 'chainmark'")
    for name in [name for name in sys.modules if name.startswith("releases")]:
        del sys.modules[name]


def execute(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.description and cursor.fetchall()


def test_an_older_backup_goes_through_later_migrations_squashed_or_not(
    project, add_migration, file
):
    start = ("annotation", "__first__")
    add_migration("0001_memo", FIRST, start)
    schema.migrate_forward()
    execute(f"INSERT INTO chainmark_memo (text, project_id) VALUES ('old', {project.pk})")

    add_migration("0002_copy", COPY, ("chainmark", "0001_memo"))
    add_migration("0001_squashed", f"{FIRST}, {COPY}", start, ["0001_memo", "0002_copy"])
    add_migration("0003_rename", RENAME, ("chainmark", "0001_squashed"))
    call_command("backup", file)
    assert execute("SELECT text FROM chainmark_memo") == [("old",)], "It has migrated the site."

    # An empty home on which the later release has been started.
    schema.migrate_forward()
    execute("DELETE FROM chainmark_memo")
    project.delete()

    call_command("restore", file)
    assert execute("SELECT words, votes FROM chainmark_memo ORDER BY id") == [
        ("old", 7),
        ("OLD", 7),
    ]
