"""Tells a project's webhooks that one of its jobs has ended."""

from annotation.models.projects import Project, Role
from annotation.models.webhooks import EventType, Webhook
from annotation.services.webhooks.events import announce
from chainmark.project_jobs import jobs_with_projects
from jobs.models import Job

# For each thing that a job makes: its route in the API, and its role unless all staff may read it.
ROUTES = {
    "file_import": ("imports", None),
    "undone_import": ("imports", None),
    "generation": ("generations", None),
    "suggester": ("suggesters", None),
    "snapshot": ("snapshots", Role.ML),
    "export": ("exports", Role.ML),
    "run": ("runs", Role.ML),
    "evaluation": ("evaluations", Role.ML),
    "scoring": ("scorings", Role.ML),
    "tryout": ("tryouts", Role.ML),
}


def announce_job_end(job: Job) -> None:
    event = EventType.JOB_ENDED
    if job.is_interactive or not Webhook.objects.filter(is_on=True, events__has=event).exists():
        return
    ended = jobs_with_projects().values("project_slug", "state", "failure", *ROUTES).get(pk=job.pk)
    if (project := Project.objects.filter(slug=ended["project_slug"]).first()) is None:
        return
    for made, (route, role) in ROUTES.items():
        if pk := ended[made]:
            facts = {"id": pk, "kind": job.kind, "state": ended["state"]}
            subject = f"{route}/{pk}", facts | {"failure": ended["failure"]}
            announce(project, event, [subject], role=role)
