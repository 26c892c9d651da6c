import pytest

from accounts.tokens import make_token
from chainmark_client import Client
from jobs.models import Job, JobState
from tests import make
from tests.client.fakes import ME, Clock, scripted_server, start_workers
from tests.generation.fakes import work_through


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("chainmark_client.connection.time", clock := Clock())
    monkeypatch.setattr("chainmark_client.waiting.time", clock)
    return clock


@pytest.fixture
def site(live_server, clock, monkeypatch):
    """A site admin's client of the real server. Jobs are done while the client sleeps."""

    def work():
        for job in Job.objects.filter(state=JobState.WAITING):
            work_through(job)

    monkeypatch.setattr("jobs.services.wake", lambda job: True)
    clock.meanwhile = work
    start_workers()
    with Client(live_server.url, make_token(make.user(is_superuser=True), name="A test")) as client:
        yield client


@pytest.fixture
def trivia(site, project):
    return site.project(project.slug)


@pytest.fixture
def server():
    with scripted_server(ME) as server:
        yield server


@pytest.fixture
def connected(server):
    """A client of the scripted server, under a prefix."""
    with Client(f"{server.url}/team", "cm_secret", headers={"X-Proxy-Key": "key"}) as client:
        server.seen.clear()
        yield client
