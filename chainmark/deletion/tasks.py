"""Each step can be repeated, so an attempt that is cut short is finished by the next."""

from django.core.files.storage import default_storage

from accounts.models import User
from annotation.models.projects import Project
from annotation.models.search_index import purge_deleted_text
from annotation.models.snapshots import Export
from chainmark.project_jobs import jobs_of
from chainmark.pruning import prune_models
from generation.registry.folders import delete_folder
from jobs.attempts import Attempt
from jobs.models import Job

# Few enough that, on SQLite, other projects' annotators do not notice the wait.
QUESTIONS_AT_ONCE = 100
ACCOUNTS_AT_ONCE = 500


def run_deletion(attempt: Attempt) -> None:
    project = Project.objects.get(pk=attempt.chunk.items[0], is_deleted=True)
    attempt.begin("Deleting files")
    _delete_files(project)
    attempt.begin("Deleting questions, chains and annotations")
    # Only their drafts lead from these jobs to the project, and drafts go with the questions.
    Job.objects.filter(continuation__draft__round__project=project).delete()
    while some := list(project.questions.values_list("pk", flat=True)[:QUESTIONS_AT_ONCE]):
        attempt.check()
        project.questions.filter(pk__in=some).delete()
    purge_deleted_text()
    with attempt.finishing():
        jobs = list(jobs_of(project.slug).values_list("pk", flat=True))
        crowd = list(project.annotators.exclude(hired_for=None).values_list("user", flat=True))
        project.delete()
        # A crowd worker's account opens this project alone.
        for start in range(0, len(crowd), ACCOUNTS_AT_ONCE):
            User.objects.filter(pk__in=crowd[start : start + ACCOUNTS_AT_ONCE]).delete()
        Job.objects.filter(pk__in=jobs).delete()


def _delete_files(project: Project) -> None:
    exports = Export.objects.filter(snapshot__project=project)
    for rows in (project.uploads, project.snapshots, exports):
        for key in rows.exclude(file="").values_list("file", flat=True):
            default_storage.delete(key)
    for folder in project.runs.exclude(folder="").values_list("folder", flat=True):
        delete_folder(folder)
    # Other machines clear theirs when they next prune.
    prune_models()
