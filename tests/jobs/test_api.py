import pytest

from chainmark.settings import JOB_KINDS
from tests import make
from tests.api import Caller
from tests.generation.fakes import work_through


@pytest.fixture
def caller(ml, settings):
    settings.JOB_KINDS = JOB_KINDS
    return Caller(ml)


def test_a_job_waits_is_cancelled_and_is_tried_again(project, caller):
    make.chain(project)
    snapshot = caller.post("snapshots/")["id"]
    path = f"snapshots/{snapshot}/job/"
    waiting = caller.get(path)
    assert (waiting["state"], waiting["lacks_worker"]) == ("waiting", True)
    assert caller.fails("POST", f"{path}retry/") == (409, "refused")

    assert caller.post(f"{path}cancel/")["state"] == "cancelled"
    assert caller.listed("snapshots/?job=cancelled") == [snapshot]
    assert caller.listed("snapshots/?job=waiting") == []

    assert caller.post(f"{path}retry/")["state"] == "waiting"
    work_through(project.snapshots.get().job)
    done = caller.get(path)
    assert (done["state"], bool(done["finished_at"])) == ("done", True)
    assert done["log"][0]["text"]
    assert caller.fails("POST", f"{path}cancel/") == (409, "refused")


def test_a_snapshot_that_a_run_makes_has_no_job_of_its_own(project, caller):
    make.annotation(make.chain(project))
    path = f"snapshots/{caller.post('runs/', method='multitask')['snapshot']}/"
    assert caller.get(path)["job"] is None
    assert caller.fails("POST", f"{path}job/cancel/") == (404, "not_found")
