"""What Chainmark's own commands have in common."""

import gc
import json
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError
from django.forms import Form

from accounts.refusal import Refusal
from annotation.projects.models import Project
from chainmark.preparing import prepare_home
from jobs.foreground import run_in_foreground
from jobs.models import Job


class ChainmarkCommand(BaseCommand):
    """Works on an empty home, and turns a refusal into one message and a non-zero exit."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        # At Python's 700, a quarter of an export goes on searching live rows for cycles.
        gc.set_threshold(50_000)
        try:
            prepare_home()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from None
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from None

    def tell(self, remark: str) -> None:
        """Say something that is no result, and so stays out of stdout."""
        self.stderr.write(remark, style_func=str)

    def print_json(self, result: object) -> None:
        self.stdout.write(json.dumps(result, indent=2, ensure_ascii=False))

    def see_through(self, job: Job) -> bool:
        """Run a job here and say True, or say False if `--queue` has left it to a worker."""
        if job.in_foreground:
            run_in_foreground(job)
        else:
            self.tell(f"Job {job.pk} waits for a worker on the {job.queue} queue.")
        return job.in_foreground


def add_project_option(parser: ArgumentParser) -> None:
    parser.add_argument("--project", required=True, metavar="SLUG", help="its short name")


def add_queue_option(parser: ArgumentParser) -> None:
    parser.add_argument("--queue", action="store_true", help="hand the job to a worker and return")


def add_form_options(parser: ArgumentParser, form: Form) -> None:
    """A flag for each of a form's numbers, so that the page and the command take the same."""
    for name, field in form.fields.items():
        default = "" if field.initial is None else f" (default: {field.initial})"
        parser.add_argument(_flag(name), metavar="N", help=f"{field.help_text}{default}")


def check_options(form: Form) -> None:
    for name, (error, *_) in form.errors.items():
        raise Refusal(f"{_flag(name)}: {error}")


def _flag(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise ArgumentTypeError(f"“{text}” is not a whole number from 1 to {2**31 - 1:,}")
    return int(text)


def find_project(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        return project
    known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
    hint = f"The projects are: {known}." if known else "`chainmark import` makes one."
    raise Refusal(f"There is no project “{slug}”. {hint}")
