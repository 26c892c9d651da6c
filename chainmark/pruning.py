"""Clearing away what has expired, or can be made again. Each machine does this every hour."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from accounts.models import ResetLink, Token
from annotation.models.log import Event
from annotation.models.projects import Invitation
from annotation.services.editor.continuations import delete_spent_continuations
from annotation.services.imports.writes import discard_old_uploads
from annotation.services.webhooks.writes import delete_old_deliveries
from generation.registry import caches
from jobs.periodic import run_periodically
from jobs.services import delete_old_interactive_jobs, resume_what_must_finish
from training.models import Run

EVERY_SECONDS = 60 * 60


@contextmanager
def pruning_periodically() -> Iterator[None]:
    def tidy() -> None:
        resume_what_must_finish()
        prune()
        # It would not be used for an hour, and the database may restart in that time.
        connection.close()

    with run_periodically(tidy, seconds=EVERY_SECONDS, at_once=True):
        yield


def prune() -> dict[str, int]:
    """Say how many of each kind of thing were removed."""
    # Files first: on a full disk, even deleting a row may fail.
    return prune_models() | {"uploads": discard_old_uploads()} | _prune_rows()


def prune_models() -> dict[str, int]:
    """This machine's files of models that are unused, or whose project has been deleted."""
    runs = Run.objects.filter(project__is_deleted=False)
    # Checkpoints cannot be made again, and a command that lacks DATABASE_URL would see no run.
    has_deleted = Event.objects.filter(project=None, kind=Event.Kind.DELETION).exists()
    workspaces = settings.RUNS_ROOT.glob("run-*") if has_deleted else []
    return {
        "checkpoint folders": caches.remove_unwanted(
            (path for path in workspaces if path.stem.removeprefix("run-").isdecimal()),
            # Asked for each, since a run may begin meanwhile.
            lambda workspace: runs.filter(pk=workspace.name.removeprefix("run-")).exists(),
        ),
        "copies": caches.prune_copies(set(runs.values_list("folder", flat=True))),
        "downloads": caches.prune_downloads(set(runs.values_list("base_revision", flat=True))),
        # Last, since a conversion goes with the model that it was made from.
        "converted models": caches.prune_conversions(),
    }


def _prune_rows() -> dict[str, int]:
    now = timezone.now()
    expired = {
        "sign-ins": Session.objects.filter(expire_date__lt=now),
        "API tokens": Token.objects.filter(expiry__lt=now),
        "reset links": ResetLink.objects.filter(expires_at__lt=now),
        "invitations": Invitation.objects.filter(expires_at__lt=now),
    }
    removed = {kind: rows.delete()[0] for kind, rows in expired.items()}
    removed["interactive jobs"] = delete_old_interactive_jobs()
    removed["webhook deliveries"] = delete_old_deliveries()
    return removed | {"continuations": delete_spent_continuations()}
