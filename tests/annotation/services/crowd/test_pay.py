import csv

import pytest

from annotation.rules.checks import CHECKS
from annotation.services.crowd.pay import all_records, export_workers
from annotation.services.editor.submit import skip, submit
from annotation.services.projects import set_roles
from annotation.services.rounds.writes import set_state
from chainmark.people.services import set_active
from tests import make
from tests.crowds import fall_silent, hire, started, visit, with_a_test


def table(crowd):
    return list(csv.DictReader(export_workers(crowd, by=None).decode("utf-8-sig").splitlines()))


def test_it_has_each_workers_count_time_and_quality(project):
    crowd = with_a_test(project)
    worker = started(crowd)
    annotator = worker.annotator
    make.submitted(annotator)
    visit(worker)
    skip(project, annotator.user, make.draft(annotator).key, reason="dont_know")
    for seconds, verdict in [(20, "accepted"), (40, "rejected")]:
        draft = make.draft(annotator)
        sent = make.save(draft, active_ms=seconds * 1000, confirmed=list(CHECKS))
        outcome = submit(project, annotator.user, draft.key, sent)
        make.reviewed(outcome.draft.annotation, verdict)

    wanted = {
        "platform_id": "ada",
        "name": annotator.pseudonym,
        "status": "completed",
        "code": "DONE42",
        "chains": "2",
        "quota": "2",
        "skipped": "1",
        "active_seconds": "60",
        "median_seconds": "30",
        "qualification_right": "1",
        "qualification_asked": "1",
        "flagged": "0",
        "reviewed": "2",
        "accepted": "1",
        "rejected": "1",
    }
    [row] = table(crowd)
    assert {column: row[column] for column in wanted} == wanted
    assert project.events.filter(kind="export").count() == 1


def test_it_scores_gold_items(project):
    make.gold(project, 2)
    crowd = hire(make.open_round(project, 4, gold_every=2), chains_per_worker=4)
    annotator = started(crowd).annotator
    for content in (make.flawed(), make.flawed(), make.clean(), make.clean()):
        make.submitted(annotator, content)
    [record] = all_records(crowd)
    assert (record.chains, record.gold_right, record.gold_asked) == (4, 1, 2)


def test_it_knows_the_status_of_those_who_never_came_for_their_code(project):
    crowd = with_a_test(project)
    make.submitted((failing := started(crowd, "a")).annotator, make.clean())
    make.draft(failing.annotator)
    started(crowd, "b")
    fall_silent(started(crowd, "c"))
    assert [each.status for each in all_records(crowd)] == ["screened_out", "working", "away"]
    set_state(crowd.round, "closed")
    assert [each.code for each in all_records(crowd)] == ["OUT42", "PART42", "PART42"]


@pytest.mark.parametrize("has_closed", [False, True])
def test_it_has_the_code_that_a_removed_worker_would_be_shown(project, has_closed):
    crowd = hire(make.open_round(project))
    removed, deactivated = started(crowd, "a"), started(crowd, "b")
    set_roles(project=project, user=removed.annotator.user, roles=[])
    set_active(deactivated.annotator.user, False, by=make.user("admin", is_superuser=True))
    if has_closed:
        set_state(crowd.round, "closed")
    assert [each.code for each in all_records(crowd)] == ["OUT42", "OUT42"]
    assert [visit(each).code for each in (removed, deactivated)] == ["OUT42", "OUT42"]


@pytest.mark.parametrize(
    ("ids", "prefix"),
    [
        (["007", "1" * 24, "5e123", "1-2", "1.5", "MAR1", "2-Oct", "true"], "'"),
        (["5f2b9c0e7d1a4b3c8e6f0a12", "A2EXAMPLE9", "maria", "a@example.org"], ""),
    ],
)
def test_an_id_that_a_spreadsheet_would_change_is_marked_as_text(project, ids, prefix):
    crowd = hire(make.open_round(project), max_workers=9)
    for platform_id in ids:
        started(crowd, platform_id)
    assert [row["platform_id"] for row in table(crowd)] == [prefix + each for each in ids]
