import pytest
from django.template.loader import render_to_string
from django.utils import timezone

from jobs.attempts import Attempt
from jobs.models import WORKER_SILENCE, JobState, Queue, Worker
from jobs.views import control
from tests.jobs.kinds import fresh, refuse_bad_at_first, start, store, work_through

NO_WORKER = "No worker is running"


def panel(job):
    return render_to_string("jobs/panel.html", {"job": fresh(job), "csrf_token": "token"})


def test_a_running_job_shows_its_progress_and_log_and_can_be_cancelled():
    job = start(store, ["a", "b"], ["c"])
    store(Attempt.claim(job.pk))
    shown = panel(job)
    assert "2 of 3" in shown
    assert shown.index("stored a") < shown.index("stored b")
    assert 'value="cancel"' in shown
    assert 'value="retry"' not in shown


def test_a_failed_job_says_why_as_text_and_can_be_retried():
    shown = panel(work_through(start(refuse_bad_at_first, ["bad"])))
    assert "That item is &lt;b&gt;bad&lt;/b&gt;." in shown
    assert 'value="retry"' in shown
    assert 'value="cancel"' not in shown


@pytest.mark.parametrize(
    ("queue", "silent_for", "is_told"),
    [
        (Queue.GPU, WORKER_SILENCE * 0, False),
        (Queue.GPU, WORKER_SILENCE, True),
        (Queue.CPU, WORKER_SILENCE * 0, True),
    ],
)
def test_a_waiting_job_says_when_its_queue_has_no_worker(queue, silent_for, is_told):
    Worker.objects.create(name="w@here", queue=queue, seen_at=timezone.now() - silent_for)
    shown = panel(start(queue=Queue.GPU))
    assert (NO_WORKER in shown) == ("chainmark worker --queues gpu" in shown) == is_told


def test_a_job_that_needs_no_worker_asks_for_none():
    assert NO_WORKER not in panel(start(in_foreground=True))
    assert NO_WORKER not in panel(work_through(start()))


def test_the_buttons_cancel_and_retry(rf):
    job, states = start(), []
    for button in ["unknown", "cancel", "retry"]:
        control(rf.post("/", {"job": button}), job)
        states.append(fresh(job).state)
    assert states == [JobState.WAITING, JobState.CANCELLED, JobState.WAITING]
