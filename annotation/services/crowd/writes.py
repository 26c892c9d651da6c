"""What a lead does to a crowd: setting its terms, letting a worker back in, and stopping one."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.mail import SentLink
from accounts.models import User
from accounts.secrets import hashed, new_secret
from annotation.models.crowd import PROLIFIC_PARAMETER, Crowd, CrowdWorker, Status
from annotation.models.rounds import Round
from annotation.services.crowd.pay import records_of
from annotation.services.crowd.progress import advance, end
from annotation.services.log import Kind, record
from refusals import Refusal
from refusals.forms import refusing_invalid

SETTINGS = [
    *("max_workers", "chains_per_worker", "id_parameter"),
    *("completion_code", "screen_out_code", "partial_code", "return_url"),
]
RESUME_LINK_LIFE = timedelta(days=3)


def crowd_of(round: Round) -> Crowd | None:
    return Crowd.objects.filter(round=round).select_related("round__project").first()


@transaction.atomic
def save_crowd(round: Round, *, by: User | None, **settings: Any) -> Crowd:
    """Make a round's link, or change these of its settings. Workers keep the quota they had."""
    round.project.lock()
    crowd = crowd_of(round) or _new_crowd(round, settings)
    was_open = crowd.is_open
    for name, value in settings.items():
        setattr(crowd, name, value)
    with refusing_invalid():
        crowd.clean_fields()
    if crowd.screen_out_code in (crowd.completion_code, crowd.partial_code):
        raise Refusal("The screen-out code must differ from the other two codes.")
    if "cc=" in crowd.return_url and "{code}" not in crowd.return_url:
        raise Refusal("The return URL has one fixed code. Put {code} in its place, after cc=.")
    if crowd.pk is None:
        action = "Made"
    elif crowd.is_open != was_open:
        action = "Opened" if crowd.is_open else "Closed"
    else:
        action = "Changed"
    crowd.save()
    record(round.project, Kind.ROLE, f"{action} the crowd’s link to “{round}”", by=by)
    return crowd


def _new_crowd(round: Round, settings: dict[str, Any]) -> Crowd:
    if round.is_qualification:
        raise Refusal("Hire a crowd for a pilot or a batch, which may require this qualification.")
    if round.state == Round.State.CLOSED:
        raise Refusal(f"{round} has closed, so nobody can be hired for it.")
    if not {"max_workers", "chains_per_worker"} <= settings.keys():
        raise Refusal("A new link needs the number of workers, and the chains for each.")
    crowd = Crowd(round=round)
    # Another platform's workers must not be sent to Prolific by default.
    if settings.get("id_parameter", PROLIFIC_PARAMETER) != PROLIFIC_PARAMETER:
        crowd.return_url = ""
    return crowd


@transaction.atomic
def make_resume_link(worker: CrowdWorker, *, by: User | None) -> SentLink:
    """For a worker who has lost their cookie. It replaces any earlier link of theirs."""
    if not worker.platform_id:
        raise Refusal(f"{worker} has been anonymised, which cannot be undone.")
    secret = new_secret()
    worker.resume_hash, worker.resume_made_by = hashed(secret), by
    worker.resume_expires_at = timezone.now() + RESUME_LINK_LIFE
    worker.save(update_fields=["resume_hash", "resume_made_by", "resume_expires_at"])
    _record(worker, "Made a link for a crowd worker to resume", by)
    return SentLink(reverse("crowd_resume", args=[secret]))


@transaction.atomic
def stop_worker(worker: CrowdWorker, *, by: User | None) -> None:
    """They get the screen-out code, and their place goes to someone else. Their work stays."""
    [standing] = records_of(worker.crowd, [worker])
    if standing.code:
        raise Refusal(f"{worker} has earned a code already, and cannot be stopped.")
    end(worker, Status.STOPPED)
    _record(worker, "Stopped a crowd worker", by)


def forget_worker(person: User) -> None:
    """Erase the platform's id of an account that is being anonymised, and every way into it."""
    own = CrowdWorker.objects.filter(annotator__user=person)
    # The account is deactivated by now, so this ends any part that is unfinished.
    for worker in own:
        advance(worker)
    own.update(platform_id="", secret_hash="", resume_hash="", resume_expires_at=None)


def _record(worker: CrowdWorker, text: str, by: User | None) -> None:
    record(worker.annotator.project, Kind.ROLE, text, by=by, about=worker.annotator.user)
