import threading
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from annotation.services.editor.submit import submit
from annotation.services.guidelines import mark_read
from chainmark.operations.metrics.folder import FOLDER_VARIABLE
from chainmark.operations.metrics.traffic import Traffic
from jobs.models import Job, Worker
from jobs.services import retry
from tests import make
from tests.outages import database_away
from tests.processes import PATIENCE_SECONDS, Running, Visitor, eventually, has_ended, shared_site

TOKEN = "not-a-real-token"
SIGNED = {"Authorization": f"Bearer {TOKEN}"}
REQUESTS, SUBMITS = "chainmark_request_duration_seconds_count", "chainmark_submits_total"
UP, AGE = "chainmark_database_up", "chainmark_oldest_waiting_job_age_seconds"


@pytest.fixture
def site(settings, transactional_db, monkeypatch):
    """A server of one process."""
    settings.METRICS_TOKEN = TOKEN
    monkeypatch.setattr("chainmark.operations.metrics.queues.PATIENCE_SECONDS", PATIENCE_SECONDS)
    return Client(**{"wsgi.multiprocess": False})


def parsed(text):
    """By metric, and then by its labels' values in the order of the labels' names."""
    found = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            labels = " ".join(value for _, value in sorted(sample.labels.items()))
            found.setdefault(sample.name, {})[labels] = sample.value
    return found


def scrape(site, **request):
    reply = site.get("/metrics", headers=SIGNED, **request)
    assert reply.status_code == 200
    return parsed(reply.text)


@pytest.mark.one_database
def test_with_no_token_there_are_no_metrics(client, db):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.one_database
def test_only_the_token_opens_them(site):
    site.force_login(make.user(is_superuser=True))
    for wrong in ("", "Bearer", "Bearer é", f"Bearer {TOKEN}x", f"Basic {TOKEN}", TOKEN):
        reply = site.get(f"/metrics?token={TOKEN}", headers={"Authorization": wrong})
        assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")
    assert site.post("/metrics", headers=SIGNED).status_code == 405
    assert site.get("/metrics/", headers={"Authorization": f"bearer {TOKEN}"}).status_code == 200


@pytest.mark.one_database
def test_a_machine_answers_at_its_own_address_on_a_site_with_tls(site, settings):
    settings.SECURE_SSL_REDIRECT = True
    assert scrape(site, HTTP_HOST="web-2:8000")[UP] == {"": 1}


@pytest.mark.one_database
def test_no_label_holds_what_a_client_chose(site):
    for n in range(2):
        site.get(f"/p/project-{n}/")
        site.get(f"/nowhere/{n}/")
        site.get(f"/static/missing-{n}.css")
        site.generic(f"ODD{n}", "/health/")
        site.get("/api/v1/me/")
    assert scrape(site)[REQUESTS] == {
        "GET overview 3xx": 2,
        "GET unmatched 4xx": 2,
        "GET static 4xx": 2,
        "other health 2xx": 2,
        "GET api:me 4xx": 2,
    }


@pytest.mark.one_database
def test_one_of_several_processes_does_not_pass_its_counts_off_as_the_servers(site):
    site.get("/health/")
    found = scrape(site, **{"wsgi.multiprocess": True})
    assert UP in found
    assert not {REQUESTS, SUBMITS} & found.keys()


def test_a_submit_counts_once_and_only_if_it_is_stored(site, project, annotator):
    assert scrape(site)[SUBMITS] == {"first": 0, "later": 0}
    make.open_round(project, 1)
    draft = make.draft(annotator)
    incomplete = make.save(draft, make.flawed(steps=(), description=" "))
    assert submit(project, annotator.user, draft.key, incomplete).problems
    for content in (make.flawed(), make.flawed("missing_facts")):
        draft.refresh_from_db()
        sent = make.save(draft, content)
        for _ in range(2):
            assert not submit(project, annotator.user, draft.key, sent).problems
    assert scrape(site)[SUBMITS] == {"first": 1, "later": 1}


def test_queues_and_workers(site, monkeypatch):
    def job(state, hours, **fields):
        then = timezone.now() - timedelta(hours=hours)
        return Job.objects.create(queue="gpu", state=state, created_at=then, beat_at=then, **fields)

    monkeypatch.setattr("jobs.services.wake", lambda job: True)
    for state, hours in [("waiting", 1), ("waiting", 2), ("running", 5), ("done", 9)]:
        job(state, hours)
    job("waiting", 9, in_foreground=True)
    retry(job("failed", 100))
    Worker.objects.create(name="here", queue="cpu", seen_at=timezone.now())
    Worker.objects.create(name="gone", queue="gpu", seen_at=timezone.now() - timedelta(1))

    found = scrape(site)
    depths = {"cpu waiting": 0, "cpu running": 0, "gpu waiting": 3, "gpu running": 1}
    assert found["chainmark_jobs"] == depths
    assert {queue: age // 3600 for queue, age in found[AGE].items()} == {"cpu": 0, "gpu": 2}
    assert found["chainmark_workers_alive"] == {"cpu": 1, "gpu": 0}


@pytest.mark.one_database
@pytest.mark.parametrize("hangs", [False, True])
def test_without_the_database_a_scrape_says_so_and_has_the_requests(site, monkeypatch, hangs):
    def read():
        if hangs:
            back.wait()
        raise database_away()

    back = threading.Event()
    site.get("/health/")
    with monkeypatch.context() as down:
        down.setattr("chainmark.operations.metrics.queues.queue_statuses", read)
        down.setattr("chainmark.operations.metrics.queues.PATIENCE_SECONDS", 0.05)
        found = scrape(site)
    back.set()
    assert (found[UP], found[REQUESTS]) == ({"": 0}, {"GET health 2xx": 1})
    assert AGE not in found
    assert scrape(site)[UP] == {"": 1}


def test_on_a_full_disk_no_new_series_is_begun(rf, monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    monkeypatch.setattr("prometheus_client.Histogram.labels", lambda *_: pytest.fail("It wrote."))
    Traffic().count_request(rf.get("/"), SimpleNamespace(status_code=200), 0.1)


@pytest.mark.slow
def test_counts_add_up_across_a_real_servers_processes_and_their_restarts(
    transactional_db, project, annotator, signed_in, tmp_path
):
    def ask(path, headers, body=None):
        request = Request(url + path, body, headers)
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE_SECONDS) as reply:
            return reply.read().decode()

    def work():
        for _ in range(20):
            Visitor().get(f"{url}/health/")
        draft = make.draft(annotator)
        body = urlencode({"save": make.save(draft).model_dump_json()}).encode()
        ask(reverse("submit", args=[project.slug, draft.key]), browser, body)

    def kill(processes):
        for process in processes:
            process.kill()
        eventually(lambda: all(map(has_ended, processes)))

    make.open_round(project, 3)
    mark_read(annotator, 1)
    session, csrf = signed_in(annotator.user).session.session_key, "x" * 32
    cookies = f"chainmark_session={session}; chainmark_csrf={csrf}"
    browser = {"Cookie": cookies, "X-CSRFToken": csrf, "HX-Request": "true"}
    (temporary := tmp_path / "tmp").mkdir()
    environment = shared_site() | {"CHAINMARK_METRICS_TOKEN": TOKEN, "TMPDIR": str(temporary)}
    arguments = ["start", "--no-browser", "--no-workers", "--port", "0"]

    with Running(*arguments, folder=tmp_path, environment=environment) as site:
        url = site.printed(r"Chainmark is at (\S+) ")
        work()
        [master] = psutil.Process(site.process.pid).children()
        kill(master.children())
        work()
        kill([master, *master.children()])
        work()
        for _ in range(5):
            found = parsed(ask("/metrics", SIGNED))
            assert found[REQUESTS] == {"GET health 2xx": 60, "POST submit 2xx": 3}
            assert found[SUBMITS] == {"first": 3, "later": 0}
        assert len(list(temporary.glob("*.metrics/histogram_*"))) >= 3
    assert not list(temporary.glob("*.metrics"))
