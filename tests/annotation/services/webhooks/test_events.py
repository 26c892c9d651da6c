import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils.module_loading import import_string

from annotation.models.review import Verdict
from annotation.models.webhooks import Delivery
from annotation.rules.checks import CHECKS
from annotation.services.annotations.work import Work
from annotation.services.archive import archive_chains, archive_questions
from annotation.services.editor.submit import hand_in, skip, submit
from annotation.services.imports.undo import start_undo
from annotation.services.projects import set_roles
from annotation.services.review.writes import (
    accept_all,
    choose_final,
    correct,
    reassign_stranded,
    write_final,
)
from annotation.services.rounds.writes import change_round, drop_stuck, set_state
from annotation.services.webhooks import events
from annotation.services.webhooks.writes import change_webhook, delete_webhook
from chainmark.deletion.services import delete_project
from chainmark.people.services import set_active
from tests import imports, make
from tests.api import Caller, undone
from tests.generation.fakes import work_through
from tests.webhooks import told, webhook

SUBMITTED, REVIEWED, FINISHED = "annotation.submitted", "annotation.reviewed", "round.finished"


def test_a_submit_is_told_once_to_each_webhook_that_wants_it(project, annotator, ml, settings):
    first, second = webhook(project), webhook(project, SUBMITTED, by=ml)
    webhook(project, REVIEWED)
    webhook(make.project("other"))
    change_webhook(webhook(project), is_on=False, by=None)
    round, caller = make.open_round(project), Caller(annotator.user)
    draft, content = caller.claim(), make.flawed()
    for _ in range(2):
        caller.submit(draft, content)

    annotation, deliveries = project.annotations.get(), Delivery.objects.order_by("webhook")
    assert [each.webhook for each in deliveries] == [first, second]
    assert deliveries[0].payload["data"] == {
        "project": "trivia",
        "url": f"{settings.SITE_URL}/api/v1/projects/trivia/annotations/{annotation.pk}/",
        "id": annotation.pk,
        "revision": 1,
        "chain": annotation.chain_id,
        "round": round.pk,
        "annotator": annotator.pk,
        "purpose": "data",
        "state": "submitted",
    }
    assert Caller(ml).get(deliveries[0].payload["data"]["url"])["id"] == annotation.pk


def test_a_write_that_is_rolled_back_tells_nothing(project, annotator):
    webhook(project)
    make.open_round(project, 1)
    with undone():
        make.submitted(annotator)
        assert told() == [(SUBMITTED,), (FINISHED,)]
    assert told() == []


def test_where_no_webhook_wants_an_event_it_costs_no_query(project, annotator, lead):
    delete_webhook(webhook(project), by=lead)
    webhook(project, "job.ended")
    make.open_round(project, 1)
    with CaptureQueriesContext(connection) as queries:
        make.reviewed(make.submitted(annotator), by=lead)
    tables = ['"annotation_webhook"', '"annotation_delivery"', '"annotation_finishedround"']
    assert [each["sql"] for each in queries if any(t in each["sql"] for t in tables)] == []


def test_each_revision_and_each_verdict_is_told(project, annotator, lead):
    webhook(project, SUBMITTED, REVIEWED)
    make.open_round(project)
    annotation = make.submitted(annotator)
    make.reviewed(annotation, Verdict.RETURNED, by=lead)
    hand_in(project, annotator.user, annotation.draft.key)
    make.reviewed(annotation, Verdict.RETURNED, by=lead)
    make.submitted(annotator)
    correct(annotation, Work.of(make.flawed()), revision=3, by=lead)
    choose_final(annotation, revision=4, by=lead)
    for _ in range(2):
        make.reviewed(annotation, Verdict.REJECTED, by=lead)

    assert told("revision", "state", "verdict", "made_final") == [
        (SUBMITTED, 1, "submitted", None, None),
        (REVIEWED, 1, "returned", "returned", False),
        (SUBMITTED, 2, "submitted", None, None),
        (REVIEWED, 2, "returned", "returned", False),
        (SUBMITTED, 3, "submitted", None, None),
        (REVIEWED, 4, "accepted", "corrected", False),
        (REVIEWED, 4, "accepted", "accepted", True),
        (REVIEWED, 4, "rejected", "rejected", False),
    ]


def test_a_bulk_acceptance_and_a_leads_own_annotation_are_told_and_an_import_is_not(project, lead):
    webhook(project)
    imported = [make.annotation(make.chain(project)).pk for _ in range(2)]
    accept_all(project.annotations.all(), by=lead)
    own = write_final(make.chain(project), Work.of(make.flawed()), by=lead).pk
    assert told("id", "state") == [
        *((REVIEWED, pk, "accepted") for pk in imported),
        (SUBMITTED, own, "submitted"),
        (REVIEWED, own, "accepted"),
    ]


def test_a_round_finishes_once_whatever_follows(project, annotator):
    webhook(project, FINISHED)
    round = make.open_round(project, 2)
    first = make.submitted(annotator)
    assert told() == []
    make.submitted(annotator)
    make.reviewed(first, Verdict.REJECTED)
    make.submitted(make.annotator(project))
    set_state(round, "closed")
    assert told("id", "name", "reason") == [(FINISHED, round.pk, round.name, "filled")]


def test_closing_finishes_a_round_and_pausing_does_not(project):
    webhook(project, FINISHED)
    make.gold(project)
    for round in (make.open_round(project), make.qualification(project)):
        for state in ("paused", "closed", "closed"):
            set_state(round, state)
    assert told("kind", "reason") == [(FINISHED, k, "closed") for k in ("batch", "qualification")]


def test_a_round_finishes_when_it_stops_asking_for_more(project, annotator, lead):
    webhook(project, FINISHED)
    round = make.open_round(project, 2)
    make.submitted(annotator)
    left = make.draft(annotator)
    skip(project, annotator.user, left.key, reason="dont_know")
    chains = project.chains.filter(pk=left.chain_id)
    for stop_asking in [
        lambda: archive_chains(project, chains, by=lead),
        lambda: archive_questions(project, project.questions.filter(chains__in=chains), by=lead),
        lambda: drop_stuck(round, by=lead),
    ]:
        with undone():
            stop_asking()
            assert told("reason") == [(FINISHED, "filled")]


def test_undoing_the_import_of_its_last_chain_finishes_a_round(project, annotator):
    webhook(project, FINISHED)
    kept, imported = make.chain(project), imports.attempted(project, imports.jsonl(imports.line()))
    make.open_round(project, [kept, project.chains.latest("pk")])
    make.submitted(annotator)
    start_undo(imported, by=None)
    work_through(imported.undo_job)
    assert told("reason") == [(FINISHED, "filled")]


def test_a_round_that_waits_for_new_chains_is_not_finished(project, annotator):
    webhook(project, FINISHED)
    round = make.open_round(project, 1, takes_new_chains=True)
    make.submitted(annotator)
    assert told() == []
    round.takes_new_chains = False
    change_round(round, team=[])
    assert told("reason") == [(FINISHED, "filled")]


@pytest.mark.parametrize("verdict", [Verdict.REJECTED, Verdict.RETURNED])
def test_accepting_the_last_work_after_all_finishes_a_round(project, annotator, lead, verdict):
    webhook(project, FINISHED)
    make.open_round(project, 2)
    doubted = make.submitted(annotator)
    make.draft(other := make.annotator(project))
    make.reviewed(doubted, verdict, by=lead)
    set_roles(project=project, user=annotator.user, roles=[])
    make.submitted(other)
    assert told() == []
    make.reviewed(doubted, by=lead)
    assert told("reason") == [(FINISHED, "filled")]


def test_a_round_finishes_when_the_annotator_of_its_returned_work_comes_back(project, annotator):
    webhook(project, FINISHED)
    make.open_round(project, 2)
    make.reviewed(make.submitted(annotator), Verdict.RETURNED)
    user, admin = annotator.user, make.user("admin", is_superuser=True)
    for set_present in [
        lambda is_in: set_roles(project=project, user=user, roles=["annotator"] if is_in else []),
        lambda is_in: set_active(user, is_in, by=admin),
    ]:
        with undone():
            set_present(False)
            make.submitted(make.annotator(project))
            assert told() == []
            set_present(True)
            assert told("reason") == [(FINISHED, "filled")]


def test_a_round_that_was_filled_before_there_was_a_webhook_is_no_news(project, annotator):
    make.open_round(project, 1)
    make.submitted(annotator)
    webhook(project, FINISHED)
    make.open_round(project, 2)
    make.submitted(annotator)
    assert told() == []


@pytest.mark.postgresql
def test_two_last_submits_at_once_finish_a_round_once(transactional_db, project, monkeypatch):
    webhook(project, FINISHED)
    make.open_round(project, 2)
    drafts = [make.draft(make.annotator(project)) for _ in range(2)]
    both_stored, lock = threading.Barrier(2, timeout=60), events._lock_round_subscribers

    def lock_together(project):
        both_stored.wait()
        return lock(project)

    def send(draft):
        try:
            save = make.save(draft, confirmed=list(CHECKS))
            submit(project, draft.annotator.user, draft.key, save)
        finally:
            connection.close()

    monkeypatch.setattr(events, "_lock_round_subscribers", lock_together)
    with ThreadPoolExecutor() as threads:
        list(threads.map(send, drafts))
    assert told("reason") == [(FINISHED, "filled")]


@contextmanager
def meanwhile(monkeypatch, write, *, after):
    """Run `write` on a thread as soon as `after` has returned, until it wants the webhooks."""
    wants_them, lock = threading.Event(), events._lock_round_subscribers
    first_step, started = import_string(after), []

    def run():
        try:
            write()
        finally:
            connection.close()

    def lock_and_say_so(project):
        if threading.current_thread() is not threading.main_thread():
            wants_them.set()
        return lock(project)

    def step_and_start(*args, **options):
        result = first_step(*args, **options)
        if not started:
            started.append(threads.submit(run))
            assert wants_them.wait(60)
        return result

    monkeypatch.setattr(events, "_lock_round_subscribers", lock_and_say_so)
    monkeypatch.setattr(after, step_and_start)
    with ThreadPoolExecutor() as threads:
        yield
        started[0].result()


@pytest.mark.postgresql
def test_a_round_can_close_while_its_stranded_work_is_reassigned(
    transactional_db, project, annotator, lead, monkeypatch
):
    webhook(project, FINISHED)
    round = make.open_round(project, 3)
    work = [make.submitted(annotator) for _ in range(2)]
    for annotation in work:
        make.reviewed(annotation, Verdict.RETURNED, by=lead)
    set_roles(project=project, user=annotator.user, roles=[])
    archive_chains(project, project.chains.filter(pk=work[1].chain_id), by=lead)

    close = partial(set_state, project.rounds.get(), "closed")
    with meanwhile(monkeypatch, close, after="annotation.services.review.writes._record"):
        assert reassign_stranded(round, by=lead) == 2
    assert told("reason") == [(FINISHED, "closed")]


@pytest.mark.postgresql
def test_a_project_can_be_deleted_while_its_webhook_is_changed(
    transactional_db, project, lead, monkeypatch
):
    changed = webhook(project)
    is_locked, has_waited = threading.Event(), threading.Event()

    def change():
        try:
            with transaction.atomic():
                project.lock()
                is_locked.set()
                assert has_waited.wait(60)
                change_webhook(changed, is_on=False, by=lead)
        finally:
            connection.close()

    def say_so(execute, sql, *args):
        if '"annotation_project"' in sql and "UPDATE" in sql:
            has_waited.set()
        return execute(sql, *args)

    monkeypatch.setattr("chainmark.deletion.services.start_job", lambda **_: None)
    with ThreadPoolExecutor() as threads, connection.execute_wrapper(say_so):
        changing = threads.submit(change)
        assert is_locked.wait(60)
        delete_project(project, name=project.name, by=lead)
        changing.result()
    assert not project.webhooks.exists()
