"""The one way to start an import, whoever asks."""

from django.core.files import File
from django.db import transaction

from accounts.models import User
from accounts.refusal import Refusal
from annotation.imports.models import Import, Upload
from annotation.imports.options import AS_IN_THE_FILE, Options
from annotation.imports.uploads import discard, keep_upload
from annotation.projects.models import Project
from annotation.projects.saving import check_slug
from jobs.lifecycle import start_job
from jobs.models import Queue


def start_import(
    *,
    project: Project | str,
    file: "File[bytes] | Upload",
    by: User | None,
    options: Options = AS_IN_THE_FILE,
    in_foreground: bool = False,
) -> Import:
    """Start a job that checks a file and, unless it is a dry run, stores it.

    `project` may be a slug. If no project has it, the job makes one once the file has passed.
    """
    if isinstance(project, str):
        check_slug(project)
        slug, existing = project, Project.objects.filter(slug=project).first()
    else:
        slug, existing = project.slug, project
    if existing and options.answer_kind not in (None, existing.kind):
        kind = existing.get_answer_kind_display().lower()
        raise Refusal(f"The project “{slug}” has its kind of answer already: {kind}.")

    upload = file if isinstance(file, Upload) else keep_upload(project=existing, file=file)
    with transaction.atomic():
        return Import.objects.create(
            project=existing,
            slug=slug,
            job=start_job(kind="import", queue=Queue.CPU, by=by, in_foreground=in_foreground),
            upload=upload,
            name=upload.name,
            options_data=options.model_dump(mode="json"),
        )


def wind_up(ended: Import) -> None:
    """Drop the copy of a file that will not be tried again, and an import that made no project."""
    ended.refresh_from_db()
    if ended.upload:
        discard(ended.upload)
    if ended.project is None:
        ended.delete()
        ended.job.delete()
