import os

import psutil
import pytest

from jobs import worker
from jobs.models import JobState
from jobs.worker import run_next_chunk
from tests.jobs.kinds import be_killed, crash, fresh, start, store_pid, stored, tidy_up_slowly


@pytest.fixture(autouse=True)
def _own_child(other_processes, messages):
    yield
    worker.child.end_if_idle(seconds=0)


def test_one_process_serves_chunk_after_chunk_and_ends_when_idle(messages):
    job = start(store_pid, ["a"], ["b"])
    run_next_chunk(job.pk)
    worker.child.end_if_idle()
    run_next_chunk(job.pk)
    first, second = map(int, stored(job))
    assert first == second != os.getpid()
    assert messages == [("cpu", job.pk)] * 2
    worker.child.end_if_idle(seconds=0)
    assert not psutil.pid_exists(first)


def test_a_finished_attempt_is_left_to_tidy_up():
    job = start(tidy_up_slowly)
    run_next_chunk(job.pk)
    assert job.latest_log()[-1].text == "tidied"


def test_a_process_that_dies_fails_its_job_and_is_replaced():
    killed, crashed, following = start(be_killed), start(crash), start()
    for job in (killed, crashed, following):
        run_next_chunk(job.pk)
    assert "most likely for memory" in fresh(killed).failure
    assert "crashed with status 7" in fresh(crashed).failure
    assert fresh(following).state == JobState.DONE
