"""A crowd worker's way to their code: keeping their place, and deciding how their part ends."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.models.crowd import HOLDING_A_PLACE, UNFINISHED, Crowd, CrowdWorker, Status
from annotation.models.gold import Result
from annotation.models.projects import Annotator, Role
from annotation.models.rounds import Round
from annotation.services.assignments import release
from annotation.services.editor.drafts import next_for
from annotation.services.rounds.quota import has_done_all, is_silent, progress_of, workers_in

# `seen_at` is written no more often than this.
SEEN_EVERY = timedelta(minutes=1)


def take_place(crowd: Crowd) -> bool:
    """Whether there is one. The caller holds the project's lock, and then fills the place."""
    # Stored, so that someone who comes back at this moment has to ask for a place too.
    silent = crowd.workers.filter(is_silent())
    finished = workers_in(crowd.round_id).filter(is_silent(), has_done_all())
    silent.filter(pk__in=finished.values("pk")).update(status=Status.COMPLETED)
    silent.update(status=Status.AWAY)
    return crowd.workers.filter(status__in=HOLDING_A_PLACE).count() < crowd.max_workers


def check_in(worker: CrowdWorker) -> None:
    """Note that a worker is here. One who had given up their place gets one if there is one."""
    now = timezone.now()
    if worker.status == Status.WORKING:
        at_work = CrowdWorker.objects.filter(pk=worker.pk, status=Status.WORKING)
        if now - worker.seen_at < SEEN_EVERY or at_work.update(seen_at=now):
            return
        worker.refresh_from_db(fields=["status"])
    if worker.status == Status.AWAY or _is_admitted_after_all(worker):
        _come_back(worker)


def _is_admitted_after_all(worker: CrowdWorker) -> bool:
    is_latest = worker.annotator.hired_for_id == worker.crowd.round_id
    return worker.status == Status.SCREENED_OUT and is_latest and _has_passed(worker) is True


@transaction.atomic
def _come_back(worker: CrowdWorker) -> None:
    worker.crowd.round.project.lock()
    unchanged = CrowdWorker.objects.filter(pk=worker.pk, status=worker.status)
    if take_place(Crowd.objects.get(pk=worker.crowd_id)):
        unchanged.update(status=Status.WORKING, seen_at=timezone.now())
    elif worker.status == Status.AWAY:
        # Their leases expired long ago, so there is nothing to release.
        has_failed = _has_passed(worker) is False
        unchanged.update(status=Status.SCREENED_OUT if has_failed else Status.TIMED_OUT)
    worker.refresh_from_db(fields=["status", "seen_at"])


@transaction.atomic
def advance(worker: CrowdWorker, *, waits: bool = True) -> bool:
    """Whether the worker has a chain to work on. If none is to come, this ends their part.

    While the round is paused or expects new chains, their part ends only if they will not wait.
    """
    if worker.has_ended:
        return False
    annotator = worker.annotator
    user, project = annotator.user, worker.crowd.round.project
    members = project.members(Role.ANNOTATOR).filter(is_active=True)
    is_member = members.filter(annotators=annotator).exists()
    if user and is_member:
        following = next_for(project, user)
        # A result means that the qualification has just been graded.
        if isinstance(following, Result):
            following = next_for(project, user)
        if following:
            return True

    done, quota = progress_of(annotator)
    if done >= quota:
        end(worker, Status.COMPLETED)
    elif not is_member:
        end(worker, Status.STOPPED)
    elif _has_passed(worker) is False:
        end(worker, Status.SCREENED_OUT)
    elif not (waits and _may_go_on(worker)):
        end(worker, Status.ENDED_EARLY)
    return False


@transaction.atomic
def end(worker: CrowdWorker, status: Status) -> None:
    """The first ending stands, since the worker may have been shown its code."""
    Annotator.objects.select_for_update(no_key=True).get(pk=worker.annotator_id)
    # Someone who is stopped was not seen at that moment.
    seen = {} if status == Status.STOPPED else {"seen_at": timezone.now()}
    unfinished = CrowdWorker.objects.filter(pk=worker.pk, status__in=UNFINISHED)
    if unfinished.update(status=status, **seen):
        release(worker.annotator.assignments.all())
    worker.refresh_from_db(fields=["status", "seen_at"])


def _has_passed(worker: CrowdWorker) -> bool | None:
    """None without a qualification, or until its result."""
    results = worker.annotator.results.filter(round=worker.crowd.round.qualification_id)
    return results.values_list("is_admitted", flat=True).first()


def _may_go_on(worker: CrowdWorker) -> bool:
    round = worker.crowd.round
    if round.state == Round.State.CLOSED:
        return False
    if round.qualification and _has_passed(worker) is None:
        return round.qualification.state != Round.State.CLOSED
    return round.state == Round.State.PAUSED or round.takes_new_chains
