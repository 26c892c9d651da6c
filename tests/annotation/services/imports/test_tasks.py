import json

import pytest
from django.db import connection

from annotation.models.annotations import Annotation, Revision
from annotation.models.imports import Upload
from annotation.models.projects import Project
from annotation.models.questions import Chain, Question
from annotation.services.imports import first_pass
from annotation.services.imports import tasks as work
from annotation.services.imports.second_pass import store
from jobs.attempts import Attempt
from jobs.execution import execute
from jobs.services import cancel, retry
from tests.imports import annotation, attempted, imported, jsonl, line, start

pytestmark = pytest.mark.django_db

FIVE = [line(annotation(), question=f"Can penguin {n} fly?") for n in range(5)]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(first_pass, "BATCH_SIZE", 2)


def stored():
    return [model.objects.count() for model in (Question, Chain, Annotation)]


def test_a_file_is_stored_in_its_order_and_then_deleted(project, settings):
    report = imported(project, jsonl(*FIVE))

    assert [tally.new for tally in report.tallies.values()] == stored() == [5, 5, 5]
    texts = project.annotations.order_by("pk").values_list("chain__question__text", flat=True)
    assert list(texts) == [row["question"] for row in FIVE]
    assert not Upload.objects.exists()
    assert list((settings.MEDIA_ROOT / "uploads").iterdir()) == []


def test_one_bad_row_at_the_end_is_named_and_nothing_is_stored():
    ended = attempted("new", jsonl(*FIVE, line(reference_answer="perhaps")))

    assert ended.job.failure.splitlines() == [
        "Nothing was imported: the file has 1 faulty row.",
        "Line 6, “reference_answer”: “perhaps” is not yes or no.",
    ]
    assert stored() == [0, 0, 0]
    assert not Project.objects.exists()


def test_many_bad_rows_are_all_counted_and_the_first_are_listed(project):
    failure = attempted(project, jsonl(*[line(question="")] * 300)).job.failure.splitlines()

    assert failure[0].endswith("300 faulty rows.")
    assert failure[-2:] == ["Line 20, “question”: this is empty or missing.", "… and 280 more."]


def test_a_dry_run_reports_what_the_import_then_does(project):
    imported(project, jsonl(*FIVE[:2]))
    foreseen = imported(project, jsonl(*FIVE), dry_run=True)

    assert stored() == [2, 2, 2]
    assert (foreseen.questions.new, foreseen.questions.known) == (3, 2)
    assert imported(project, jsonl(*FIVE)) == foreseen


def test_an_import_that_was_cancelled_half_way_can_be_finished(project, monkeypatch):
    started, store = start(project, jsonl(*FIVE)), work.store
    with monkeypatch.context() as patch:
        patch.setattr("jobs.attempts.SECONDS_BETWEEN_REPORTS", -1)
        patch.setattr(work, "store", lambda *batch: (store(*batch), cancel(started.job)))
        execute(Attempt.claim(started.job.pk))
    assert stored() == [2, 2, 2]

    retry(started.job)
    execute(Attempt.claim(started.job.pk))

    assert stored() == [5, 5, 5]


def test_two_queued_imports_share_the_project_that_the_first_makes():
    for started in [start("new-set", jsonl(row)) for row in FIVE[:2]]:
        execute(Attempt.claim(started.job.pk))

    assert Project.objects.get(name="New set").questions.count() == 2


@pytest.mark.postgresql
def test_postgresql_plans_for_the_rows_of_an_import_into_tables_that_it_took_for_empty(
    project, monkeypatch, django_capture_on_commit_callbacks
):
    def expected_rows():
        plans = (model.objects.explain(format="json") for model in tables)
        return {json.loads(plan)[0]["Plan"]["Plan Rows"] for plan in plans}

    def store_and_look(*arguments):
        seen.append(expected_rows())
        store(*arguments)

    tables, seen = (Question, Chain, Annotation, Revision), []
    imported(project, jsonl(*FIVE))
    project.questions.all().delete()
    connection.cursor().execute(f"ANALYZE {', '.join(model._meta.db_table for model in tables)}")
    monkeypatch.setattr("jobs.table_statistics.BULK_ROWS", 2)
    monkeypatch.setattr(work, "store", store_and_look)

    with django_capture_on_commit_callbacks(execute=True):
        imported(project, jsonl(*FIVE))

    # At the start, after the first batch, and at the end. It never expects fewer than one row.
    assert [*seen[:2], expected_rows()] == [{1}, {2}, {5}]
