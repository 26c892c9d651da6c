from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection

from annotation.models.questions import Chain, Question
from annotation.models.search_index import (
    TABLES,
    create_search_indexes,
    drop_search_indexes,
    holds,
    sqlite,
)
from annotation.services.review.question_edits import edit_question
from chainmark.bootstrap import prepare_home
from chainmark.deletion.services import delete_project
from tests import make
from tests.backups import empty_the_database
from tests.generation.fakes import work_through
from tests.imports import annotation, imported, jsonl, line

FIRST_RELEASE = Path(__file__).parents[2] / "releases" / "1.0.0"


def execute(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def found(text, model=Question):
    return set(model.objects.filter(holds(model, text)))


def assert_indexed():
    """On SQLite, each index must have every trigram of every row, and no other."""
    for table in TABLES:
        if connection.vendor == "postgresql":
            names = execute(f"SELECT indexname FROM pg_indexes WHERE tablename = '{table}'")
            assert {(f"{table}_trigrams",), (f"{table}_characters",)} <= set(names)
            continue
        assert sqlite.candidates(table, "emu")
        assert set(execute(f"SELECT doc, term FROM {table}_search_terms")) == {
            (pk, f"{text}  "[at : at + 3])
            for pk, text in execute(f"SELECT id, search_text FROM {table}")
            for at in range(len(text))
        }


def is_stored_by_an_index(trigram):
    blocks = (execute(f"SELECT block FROM {table}_search_data") for table in TABLES)
    # A term is stored without the bytes that it shares with the term before it.
    return any(trigram.encode()[1:] in block for rows in blocks for (block,) in rows)


def test_it_follows_submits_and_edits(project, annotator):
    make.open_round(project, [make.chain(project, make.question(project, "Can an emu fly?"))])
    question = make.submitted(annotator).chain.question
    edit_question(question, text="Can a kiwi fly?", by=None)

    assert (found("emu"), found("kiwi")) == (set(), {question})
    assert_indexed()


@pytest.mark.sqlite
@pytest.mark.parametrize("how", ["undo", "deletion"])
def test_nothing_stays_of_text_that_is_removed(project, how):
    make.annotation(make.chain(make.project("other")))
    imported(project, jsonl(line(annotation(), question="Does 南极企鹅 fly?")))
    assert is_stored_by_an_index("极企鹅")

    if how == "undo":
        call_command("undo-import", "--project=trivia")
    else:
        work_through(delete_project(project, name=project.name, by=make.user()))

    assert not is_stored_by_an_index("极企鹅")
    assert_indexed()


def test_it_follows_a_flush_and_a_restore_of_any_release(transactional_db, tmp_path):
    call_command("restore", FIRST_RELEASE / "backup.zip")
    assert_indexed()
    before = found("e", Chain)
    call_command("backup", tmp_path / "site.zip")
    empty_the_database()
    assert_indexed()

    call_command("restore", tmp_path / "site.zip")

    assert_indexed()
    assert found("e", Chain) == before != set()


def test_a_start_indexes_what_was_stored_without_it(project):
    connection.check_constraints()
    drop_search_indexes()
    question = make.question(project, "Can an emu fly?")
    connection.check_constraints()

    prepare_home()

    assert_indexed()
    assert found("emu") == {question}


@pytest.mark.sqlite
def test_a_migration_that_rebuilds_a_table_costs_it_no_row_of_its_index(transactional_db):
    project, old = make.project(), Question._meta.get_field("split")
    wider = old.clone()
    wider.set_attributes_from_name("split")
    wider.model, wider.max_length = Question, 9
    with connection.schema_editor() as editor:
        editor.alter_field(Question, old, wider)
        editor.alter_field(Question, wider, old)
    unindexed = make.question(project, "Can an emu fly?")
    assert not sqlite.candidates(Question._meta.db_table, "emu")
    assert found("emu") == {unindexed}

    call_command("migrate", verbosity=0)

    assert_indexed()


@pytest.mark.sqlite
def test_a_build_of_sqlite_without_trigrams_searches_without_the_index(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "_FTS5", "fts5(text, tokenize='missing')")
        assert "SQLite 3.34" in create_search_indexes()
        assert execute("SELECT name FROM sqlite_master WHERE name LIKE '%search_insert'") == []
        question = make.question(project, "Can an emu fly?")
        assert found("emu") == {question}

    assert create_search_indexes() == ""
    assert_indexed()


@pytest.mark.postgresql
def test_a_role_that_may_not_create_pg_trgm_searches_without_the_index(project):
    question = make.question(project, "Can an emu fly?")
    connection.check_constraints()
    drop_search_indexes()
    execute("DROP EXTENSION pg_trgm")
    role = f"{connection.settings_dict['NAME']}_plain"
    execute(f"CREATE ROLE {role}; GRANT CREATE ON SCHEMA public TO {role}")
    for table in TABLES:
        execute(f"ALTER TABLE {table} OWNER TO {role}")
    execute(f"SET LOCAL ROLE {role}")

    assert "pg_trgm" in create_search_indexes()
    assert found("emu") == {question}

    execute("RESET ROLE")
    assert create_search_indexes() == ""
    assert_indexed()


@pytest.mark.parametrize(
    ("text", "on_sqlite", "on_postgresql"),
    [("an emu", "_search VIRTUAL", "_trigrams"), ("企鹅", "_terms VIRTUAL", "_characters")],
)
def test_the_database_answers_from_it(db, text, on_sqlite, on_postgresql):
    if connection.vendor == "postgresql":
        execute("SET LOCAL enable_seqscan = off")
    plan = Chain.objects.filter(holds(Chain, text)).explain()

    assert (on_sqlite if connection.vendor == "sqlite" else on_postgresql) in plan
