"""Keeping a file for as long as an import may need it."""

from datetime import timedelta
from pathlib import PurePath

from django.core.files import File
from django.db import Error
from django.utils import timezone

from annotation.formats.reading.limits import check_size
from annotation.imports.models import Upload
from annotation.projects.models import Project
from jobs.models import ACTIVE

KEPT_FOR = timedelta(days=7)


def keep_upload(*, project: Project | None, file: "File[bytes]") -> Upload:
    check_size(file.size)
    for stale in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        discard(stale)
    name = "".join(filter(str.isprintable, PurePath(file.name or "file").name))
    upload = Upload(project=project, name=name)
    upload.file.save(name, file, save=False)
    try:
        upload.save()
    except Error:
        # The file may have taken the last of the disk, and with no row it would stay for ever.
        upload.file.delete(save=False)
        raise
    return upload


def discard(upload: Upload) -> None:
    if not upload.imports.filter(job__state__in=ACTIVE).exists():
        upload.file.delete(save=False)
        upload.delete()
