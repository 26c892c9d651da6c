from datetime import timedelta

from django.utils import timezone

from annotation.models.snapshots import Selection
from annotation.models.webhooks import Delivery
from annotation.services.snapshots.writes import start_snapshot
from chainmark.job_events import ROUTES
from chainmark.project_jobs import PATHS
from jobs.attempts import Attempt
from jobs.models import Job, JobState
from jobs.recovery import recover_lost_work
from jobs.services import cancel, retry, stop, take_over
from tests import make
from tests.api import Caller
from tests.api_routes import busy_project
from tests.generation.fakes import work_through
from tests.webhooks import told, webhook


def test_each_way_to_end_is_told_and_resuming_is_not(project):
    webhook(project)
    make.annotation(make.chain(project))
    snapshot = start_snapshot(project=project, selection=Selection(), by=None)
    job = snapshot.job
    cancel(job)
    stop(job, JobState.CANCELLED)
    retry(job)
    Attempt.claim(job.pk).fail("It broke.")
    retry(job)
    take_over(job, in_foreground=True)
    Job.objects.update(beat_at=timezone.now() - timedelta(hours=1))
    recover_lost_work()
    retry(job)
    work_through(job)

    assert set(told("kind", "id")) == {("job.ended", "snapshot", snapshot.pk)}
    assert [each[1:] for each in told("state", "failure")] == [
        ("cancelled", ""),
        ("failed", "It broke."),
        ("failed", "The command that ran this job ended before the job did."),
        ("done", ""),
    ]


def test_an_owner_is_told_of_just_the_jobs_that_they_may_read(db):
    busy = busy_project()
    hooks = {role: webhook(busy.project, by=busy.people[role]) for role in ("lead", "ml")}
    Job.objects.update(state=JobState.WAITING)
    for job in Job.objects.all():
        stop(job, JobState.CANCELLED)

    def urls(role):
        return {
            each.payload["data"]["url"] for each in Delivery.objects.filter(webhook=hooks[role])
        }

    assert {url.split("/")[-3] for url in urls("ml")} == {route for route, _ in ROUTES.values()}
    for role in hooks:
        caller = Caller(busy.people[role])
        assert urls(role) == {
            url for url in urls("ml") if caller.send("GET", url).status_code == 200
        }


def test_every_kind_of_job_is_told_but_those_of_the_editor():
    assert {path.partition("__")[0] for path in PATHS} - set(ROUTES) == {"continuation"}
