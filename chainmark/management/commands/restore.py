from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from annotation.models.projects import Project
from annotation.rules.wording import counted
from chainmark.backup.failures import stopping_cleanly
from chainmark.backup.restore import restore
from chainmark.management.base import ChainmarkCommand


class Command(ChainmarkCommand):
    help = "Fill an empty home from a backup, which may be from the other kind of database."
    # A home that it refuses stays as it was.
    prepares_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="from `chainmark backup`")

    def handle(self, *, file: Path, **options: Any) -> None:
        with stopping_cleanly("Nothing was restored"):
            manifest = restore(file)
        self.stdout.write(
            f"Restored {counted(manifest.rows, 'row')} and "
            f"{counted(len(manifest.files), 'stored file')}, "
            f"as of {timezone.localtime(manifest.made_at):%Y-%m-%d %H:%M:%S %Z}."
        )
        for key in manifest.missing_files:
            self.tell(f"Missing already when the backup was made: {key}")
        if names := ", ".join(manifest.servers_with_keys):
            self.tell(f"A backup holds no model server's key. Enter it again for: {names}.")
        hooked = Project.objects.exclude(webhooks=None).order_by("slug")
        if slugs := ", ".join(hooked.values_list("slug", flat=True)):
            self.tell(f"Webhooks are off until you turn them on, in the projects: {slugs}.")
