"""Hiring someone who arrives with a platform's id, and knowing them when they come back.

An id is no secret, so it only ever makes a new account. What opens an account is the secret in
the cookie of the browser that started it, or of one that a lead's link has moved it to.
"""

import re
from secrets import token_hex

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.models import User
from accounts.provider_checks import is_admitted
from accounts.secrets import hashed
from annotation.models.crowd import Crowd, CrowdWorker, Status
from annotation.models.projects import Annotator, Project, Role
from annotation.models.rounds import Round
from annotation.services.assignments import assignments_for, free_assignments
from annotation.services.crowd.progress import take_place
from annotation.services.projects import may_invite
from annotation.services.rounds.quota import places_left
from refusals import Refusal

_ID = re.compile(r"[A-Za-z0-9][\w.@+-]{0,99}", re.ASCII)
# What a script writes in place of a value that it lacks.
_NO_VALUE = {"null", "none", "undefined"}

_GO_BACK = "You have not started it, so you can return it on the platform."
_FULL = f"All the places in this study are taken. {_GO_BACK}"
_OTHER_WORKER = (
    "This browser is in use by a worker with another id. Open the link in another browser, or in "
    "another profile of this one."
)


class StillAtWork(Refusal):
    def __init__(self, worker: CrowdWorker) -> None:
        super().__init__("Finish the study that you have begun here first, then come back.")
        self.worker = worker


def read_id(crowd: Crowd, values: list[str]) -> str:
    """A platform may add the parameter to a link that has it already."""
    given = {value.strip() for value in values} - {""}
    no_id = {*_NO_VALUE, crowd.id_parameter.lower()}
    ids = {value for value in given if _ID.fullmatch(value) and value.lower() not in no_id}
    if len(ids) == 1:
        return ids.pop()
    if ids:
        fault = "This link has more than one worker’s id in it."
    elif given:
        fault = f"This link has “{min(given)[:40]}” where your id should be."
    else:
        fault = f"This link lacks your id, which belongs in its parameter {crowd.id_parameter}."
    raise Refusal(f"{fault} Open the study from the platform, which fills the id in.")


def _with_secret(secret: str) -> QuerySet[CrowdWorker]:
    known = CrowdWorker.objects.filter(secret_hash=hashed(secret))
    return known.select_related("annotator__user", "crowd__round__project")


def worker_in(crowd: Crowd, secret: str, platform_id: str | None = None) -> CrowdWorker | None:
    """Whom this browser has started as. An id must agree, or they would be paid under another."""
    worker = _with_secret(secret).filter(crowd=crowd).first()
    if worker and platform_id not in (None, worker.platform_id):
        raise Refusal(_OTHER_WORKER)
    return worker


def current_worker(slug: str, secret: str) -> CrowdWorker | None:
    """This browser's part in the crowd that it joined last, among a project's."""
    latest = _with_secret(secret).filter(crowd__round=F("annotator__hired_for"))
    return latest.filter(crowd__round__project__slug=slug).first()


def check_can_start(crowd: Crowd, platform_id: str, secret: str) -> Annotator | None:
    """Changes nothing. Returns their annotator if they have worked in an earlier crowd."""
    if crowd.workers.filter(platform_id=platform_id).exists():
        raise Refusal(
            "This id has started the study in another browser. Go on in that one. If you cannot, "
            "message the researcher through the platform, and ask for a link to resume."
        )
    round, test = crowd.round, crowd.round.qualification
    annotator = _earlier_annotator(round.project, platform_id, secret)
    result = annotator.results.filter(round=test).first() if annotator and test else None
    if result and not result.is_admitted:
        raise Refusal("You have taken this study’s qualification before, and did not pass.")
    # A worker is served no other qualification, so cannot reach one that requires another.
    can_qualify = result or not test or (test.state == Round.State.OPEN and not test.qualification)
    if not (crowd.is_open and round.state == Round.State.OPEN and can_qualify):
        raise Refusal(f"This study is not taking new workers. {_GO_BACK}")
    if not places_left(crowd):
        raise Refusal(_FULL)
    free = assignments_for(annotator) if annotator else free_assignments()
    if not free.filter(round=round).exists():
        raise Refusal(f"This study has no work left. {_GO_BACK}")
    return annotator


def _earlier_annotator(project: Project, platform_id: str, secret: str) -> Annotator | None:
    if (earlier := current_worker(project.slug, secret)) is None:
        return None
    if earlier.platform_id != platform_id:
        raise Refusal(_OTHER_WORKER)
    if not earlier.has_ended:
        raise StillAtWork(earlier)
    members = project.members(Role.ANNOTATOR).filter(is_active=True)
    if earlier.status == Status.STOPPED or not members.filter(annotators=earlier.annotator):
        raise Refusal("The researcher has ended your part in this project.")
    return earlier.annotator


@transaction.atomic
def start(crowd: Crowd, platform_id: str, secret: str) -> CrowdWorker:
    """Give a place to the browser that holds this secret. To repeat it changes nothing."""
    project = crowd.round.project
    project.lock()
    if worker := worker_in(crowd, secret, platform_id):
        return worker
    # Read again, since a lead may have closed the link or lowered the cap during the wait.
    crowd = Crowd.objects.select_related("round__project").get(pk=crowd.pk)
    annotator = check_can_start(crowd, platform_id, secret)
    if not take_place(crowd):
        raise Refusal(_FULL)
    annotator = annotator or _new_annotator(project)
    annotator.hired_for = crowd.round
    annotator.save(update_fields=["hired_for"] if annotator.pk else None)
    return crowd.workers.create(
        annotator=annotator,
        platform_id=platform_id,
        quota=crowd.chains_per_worker,
        secret_hash=hashed(secret),
    )


def _new_annotator(project: Project) -> Annotator:
    # Exports use this name too, so that it leads from a line to a worker only through the leads.
    name = f"worker-{token_hex(5)}"
    user = User.objects.create_user(name, is_crowd_worker=True)
    project.memberships.create(user=user, roles=[Role.ANNOTATOR])
    return Annotator(project=project, user=user, pseudonym=name)


def find_resumable(link_secret: str) -> CrowdWorker:
    live = CrowdWorker.objects.filter(resume_expires_at__gt=timezone.now())
    worker = live.filter(
        resume_hash=hashed(link_secret), annotator__project__is_deleted=False
    ).first()
    maker = worker.resume_made_by if worker else None
    if worker is None or (maker and not _can_vouch(maker, worker.annotator.project)):
        raise Refusal(
            "This link has been used or replaced, or has expired. If you have used it in this "
            "browser, open the study from the platform. Otherwise ask the researcher for a new one."
        )
    return worker


def _can_vouch(maker: User, project: Project) -> bool:
    return may_invite(maker, project) and is_admitted(maker, unattended=True)


def resume(link_secret: str, secret: str) -> CrowdWorker:
    """Move a worker's account to the browser that holds `secret`, and shut the old one out."""
    worker = find_resumable(link_secret)
    present = current_worker(worker.annotator.project.slug, secret)
    if present and present.annotator != worker.annotator:
        raise Refusal(_OTHER_WORKER)
    with transaction.atomic():
        unused = CrowdWorker.objects.filter(pk=worker.pk, resume_hash=worker.resume_hash)
        if not unused.update(resume_hash="", resume_expires_at=None):
            raise Refusal("This link has just been used.")
        worker.annotator.crowd_workers.update(secret_hash=hashed(secret))
    return worker
