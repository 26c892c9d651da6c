"""A real Celery worker, on whichever broker the environment names."""

import psutil
import pytest

from annotation.services.webhooks.writes import send_test
from chainmark import supervisor
from chainmark.bootstrap import prepare_embedded_broker
from jobs.models import Chunk, JobState, Queue, Worker
from jobs.services import cancel, wake
from tests.jobs.kinds import fresh, hang_at_first, start, store, store_pid, stored, work_through
from tests.processes import eventually, has_ended
from tests.webhooks import receiving, webhook

pytestmark = [pytest.mark.slow, pytest.mark.both_databases]


@pytest.fixture
def worker(other_processes, monkeypatch):
    monkeypatch.setenv("CHAINMARK_WEBHOOK_ALLOWED_HOSTS", "127.0.0.1")
    prepare_embedded_broker()
    child = supervisor.worker(Queue.CPU)
    child.start()
    try:
        eventually(Worker.objects.alive().exists)
        yield child.process
    finally:
        child.kill_group()


def finished(job):
    eventually(lambda: not fresh(job).is_active)
    return job


def hanging(**options):
    """A job that never looks up from its work, and the process that runs it."""
    job = start(hang_at_first, **options)
    activity = eventually(lambda: fresh(job).activity)
    return job, psutil.Process(int(activity.split()[-1]))


def test_doubled_and_lost_messages_change_no_result(worker, monkeypatch):
    elsewhere = start(queue=Queue.GPU)
    doubled = start(store, ["a"], ["b", "c"])
    for _ in range(4):
        wake(doubled)
    monkeypatch.setattr("jobs.services.wake", lambda job: None)
    lost = start()

    assert (finished(doubled).state, stored(doubled)) == (JobState.DONE, ["a", "b", "c"])
    assert (finished(lost).state, stored(lost)) == (JobState.DONE, ["a"])
    assert (fresh(elsewhere).state, elsewhere.lacks_worker) == (JobState.WAITING, True)


def test_stuck_work_holds_up_only_its_own_lane(worker):
    hanging()
    hanging(lane="server:stuck")
    behind = [start(), start(lane="server:stuck")]
    first = finished(start(store_pid, is_interactive=True))
    second = finished(start(store_pid, is_interactive=True))
    assert len({*stored(first), *stored(second)}) == 1
    assert stored(finished(start(lane="server:other"))) == ["a"]
    assert [fresh(job).state for job in behind] == [JobState.WAITING] * 2


def test_webhooks_are_sent_while_a_job_runs(worker, project, settings):
    settings.WEBHOOK_ALLOWED_HOSTS = ["127.0.0.1"]
    job, _ = hanging()
    with receiving() as receiver:
        hook = webhook(project, url=receiver.url)
        send_test(hook)
        eventually(hook.deliveries.filter(state="delivered").exists)
    assert fresh(job).state == JobState.RUNNING


def test_a_cancel_kills_the_work_and_frees_the_worker(worker):
    job, process = hanging()
    assert not job.lacks_worker
    cancel(job)
    assert finished(start()).state == JobState.DONE
    assert has_ended(process)
    assert (fresh(job).state, stored(job)) == (JobState.CANCELLED, [])


def test_a_worker_that_is_told_to_stop_gives_its_chunk_back(worker):
    job, process = hanging()
    worker.terminate()
    eventually(lambda: worker.poll() is not None)
    assert has_ended(process)
    assert (job.chunks.get().state, fresh(job).lacks_worker) == (Chunk.State.WAITING, True)
    assert stored(work_through(job)) == ["a"]


def test_the_work_does_not_outlive_a_worker_that_is_killed(worker):
    _, process = hanging()
    worker.kill()
    assert eventually(lambda: has_ended(process))
