from django.db import transaction

from accounts.models import User
from annotation.models.log import Event
from annotation.models.projects import Project
from annotation.services.log import Kind, record
from chainmark.project_jobs import jobs_of
from jobs.models import ACTIVE, Job, JobState, Queue
from jobs.services import start_job, stop
from refusals import Refusal


@transaction.atomic
def delete_project(project: Project, *, name: str, by: User) -> Job:
    if name.split() != project.name.split():
        raise Refusal(f"To delete this project, type its name: {project.name}")
    for job in jobs_of(project.slug).filter(state__in=ACTIVE):
        stop(job, JobState.CANCELLED)
    # Other writes lock the webhooks after a job and after the project, so this one must too.
    project.lock()
    project.webhooks.all().delete()
    # Its short name is free again, and no address or command can spell the new one.
    present = Project.objects.filter(pk=project.pk, is_deleted=False)
    if not present.update(is_deleted=True, slug=f"~{project.pk}"):
        raise Refusal("This project has been deleted already.")
    project.memberships.all().delete()
    project.invitations.all().delete()
    record(None, Kind.DELETION, f"Deleted the project “{project.name}” ({project.slug})", by=by)
    return start_job(kind="deletion", queue=Queue.CPU, by=by, chunks=[[project.pk]])


def was_deleted(slug: str) -> bool:
    """The site's log is all that is left of a deleted project."""
    deletions = Event.objects.filter(project=None, kind=Kind.DELETION)
    return deletions.filter(text__endswith=f"” ({slug})").exists()
