"""Through the real services, with real commits. Autovacuum is off in tests."""

import os
from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from annotation.models.annotations import Annotation
from annotation.models.questions import Chain, Question, Score
from annotation.models.review import Review
from annotation.models.rounds import Assignment
from annotation.models.suggestions import Suggestion
from annotation.services.archive import archive_chains
from annotation.services.assignments import add_to_round
from annotation.services.imports.undo import latest_import, start_undo
from annotation.services.questions import hold_out
from annotation.services.review.writes import accept_all
from generation.config import GenerationConfig
from generation.models import Item, Server
from generation.services.generations import start_generation
from jobs import table_statistics
from jobs.models import JobState
from jobs.services import cancel, retry
from jobs.table_statistics import analyze, analyze_all, has_outgrown_sample, renew_statistics
from tests import make
from tests.generation.fakes import ScriptedEngine, work_through
from tests.imports import imported, jsonl, line
from tests.training import scripted
from training.models import Trial
from training.services.evaluations import start_evaluation
from training.services.scorings import start_scoring
from training.services.suggesters import start_suggester


def on_postgresql(test):
    return pytest.mark.postgresql(pytest.mark.usefixtures("no_statistics")(test))


@pytest.fixture
def no_statistics(transactional_db):
    """An earlier test's count of rows would outlast its rollback."""
    sql("TRUNCATE annotation_question CASCADE")


@pytest.fixture(autouse=True)
def _test_kinds():
    """Keep the site's own kinds of job."""


@pytest.fixture(autouse=True)
def _few_rows_are_bulk(monkeypatch):
    monkeypatch.setattr(table_statistics, "BULK_ROWS", 2)
    monkeypatch.setattr("jobs.services.wake", lambda job: True)


@pytest.fixture
def server(transactional_db, monkeypatch):
    monkeypatch.setattr("generation.engines.loader.OpenAIEngine", lambda *_: ScriptedEngine())
    Server.objects.create(name="fake", address="http://127.0.0.1/v1", model="fake")
    return "server:fake"


def sql(statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchone()[0] if cursor.description else None


def sampled(model):
    """How many rows the last ANALYZE found."""
    return sql("SELECT reltuples FROM pg_class WHERE relname = %s", model._meta.db_table)


def stale(*models):
    assert all(model.objects.exists() for model in models)
    return [model for model in models if sampled(model) != model.objects.count()]


def test_rows_that_come_in_batches_are_sampled_each_time_that_they_quadruple(monkeypatch):
    monkeypatch.setattr(table_statistics, "BULK_ROWS", 100)
    due = [n + 50 for n in range(0, 10_000, 50) if has_outgrown_sample(n, n + 50)]
    assert due == [100, 400, 1_600, 6_400]


@on_postgresql
def test_a_generation_is_sampled_as_it_starts_grows_is_cancelled_and_ends(
    project, server, monkeypatch
):
    monkeypatch.setattr("generation.services.generations.FIRST_CHUNKS", ())
    monkeypatch.setattr("generation.services.generations.CHUNK", 2)
    make.open_round(project, 0, takes_new_chains=True)
    for _ in range(7):
        make.question(project)

    job = start_generation(project=project, model=server, by=None).job
    assert not stale(Item)
    work_through(job, chunks=2)
    assert (Chain.objects.count(), sampled(Chain)) == (4, 2)
    cancel(job)
    assert not stale(Chain, Assignment)
    retry(job)
    work_through(job)
    assert (sampled(Chain), stale(Chain, Assignment)) == (7, [])


@on_postgresql
def test_many_samples_of_a_few_questions_are_bulk(project, server, monkeypatch):
    monkeypatch.setattr(table_statistics, "BULK_ROWS", 100)
    for _ in range(7):
        make.question(project)
    config = GenerationConfig(chains=16)
    work_through(start_generation(project=project, model=server, config=config, by=None).job)
    assert not stale(Chain)


@on_postgresql
def test_evaluating_scoring_and_suggesting(project, server, monkeypatch):
    scripted.engines(monkeypatch)
    run = scripted.finished_runs(project)()
    make.open_round(project, 3)
    evaluation = start_evaluation(run=run, by=None)
    assert not stale(Trial)
    for start in (
        lambda: evaluation,
        lambda: start_scoring(run=run, by=None),
        lambda: start_suggester(project=project, model=server, by=None),
    ):
        work_through(job := start().job)
        assert job.state == JobState.DONE, job.failure
    assert not stale(Trial, Score, Suggestion)


@on_postgresql
def test_undoing_an_import(project):
    make.chain(project)
    imported(project, jsonl(*(line(question=f"Can penguin {n} fly?") for n in range(5))))
    assert sampled(Chain) == 6
    start_undo(undone := latest_import(project), by=None)
    work_through(undone.undo_job)
    assert (sampled(Question), sampled(Chain)) == (1, 1)


@on_postgresql
def test_a_round_that_grows_by_small_batches(project):
    round, seen = make.open_round(project, 2), []
    for _ in range(4):
        seen.append(sampled(Assignment))
        add_to_round(round, [make.chain(project).pk for _ in range(2)])
    assert seen == [2, 2, 2, 8]


@on_postgresql
def test_a_leads_changes_to_many_rows(project, lead):
    for change, tables in [
        (lambda: hold_out(project=project, share=0.5, seed=0), [Question]),
        (lambda: accept_all(Annotation.objects.all(), by=lead), [Annotation, Review]),
        (lambda: archive_chains(project, Chain.objects.all(), by=lead), [Chain]),
    ]:
        for _ in range(4):
            make.annotation(make.chain(project))
        change()
        assert not stale(*tables)


@on_postgresql
def test_it_waits_for_the_commit_and_spares_small_writes_and_empty_tables(project):
    make.question(project)
    before = sampled(Question), sampled(Chain)
    renew_statistics(Question, rows=1)
    with transaction.atomic():
        renew_statistics(Question, Chain, rows=2)
        assert sampled(Question) == before[0] != 1
    assert (sampled(Question), sampled(Chain)) == (1, before[1])
    assert sql("SHOW lock_timeout") == "0"


@on_postgresql
def test_every_table_can_be_sampled(project, caplog):
    make.annotation(make.chain(project))
    analyze_all()
    assert not stale(Question, Annotation)
    assert not caplog.records


@on_postgresql
def test_a_locked_table_is_logged_and_the_next_is_sampled(project, caplog, monkeypatch):
    monkeypatch.setattr(table_statistics, "LOCK_TIMEOUT", "10ms")
    make.chain(project)
    other = connection.copy()
    other.cursor().execute("BEGIN; LOCK annotation_question IN SHARE UPDATE EXCLUSIVE MODE")
    analyze([Question, Chain])
    other.close()
    assert stale(Question, Chain) == [Question]
    assert "Could not analyze annotation_question" in caplog.text


@contextmanager
def as_a_role_that_owns_nothing():
    role = f"guest_{os.getpid()}"
    sql(f"CREATE ROLE {role}; GRANT SELECT ON annotation_question TO {role}; SET ROLE {role}")
    try:
        yield
    finally:
        sql(f"RESET ROLE; DROP OWNED BY {role}; DROP ROLE {role}")


@on_postgresql
def test_a_role_that_may_not_analyze_is_told_once(project, caplog):
    make.question(project)
    with as_a_role_that_owns_nothing():
        analyze([Question, Question])
    [record] = caplog.records
    assert "annotation_question" in record.message
    assert "until autovacuum has run" in record.message
