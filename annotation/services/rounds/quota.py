"""The limits of a hired crowd: each worker's chains, and the crowd's places."""

from django.db.models import F, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from annotation.models.annotations import Annotation
from annotation.models.crowd import HOLDING_A_PLACE, PLACE_KEPT_FOR, Crowd, CrowdWorker, Status
from annotation.models.expressions import subquery_count
from annotation.models.projects import Annotator
from annotation.models.rounds import Purpose, Round


def workers_in(round_id: int) -> QuerySet[CrowdWorker]:
    """Each with `chains`. A rejected annotation counts, as its worker cannot be called back."""
    own = Annotation.objects.filter(annotator=OuterRef("annotator"), round=round_id)
    return CrowdWorker.objects.filter(crowd__round=round_id).annotate(chains=subquery_count(own))


def progress_of(annotator: Annotator) -> tuple[int, int]:
    """The chains that a crowd worker has done, and those that they were hired for."""
    assert annotator.hired_for_id
    own = workers_in(annotator.hired_for_id).filter(annotator=annotator)
    done, quota = own.values_list("chains", "quota").get()  # type: ignore[misc]
    return done, quota


def has_room(annotator: Annotator) -> bool:
    """Whether a crowd worker may be given one more chain. The caller holds the annotator's lock."""
    assert annotator.hired_for_id
    held = annotator.assignments.filter(round=annotator.hired_for_id, is_done=False)
    return (
        workers_in(annotator.hired_for_id)
        .filter(annotator=annotator, status=Status.WORKING)
        .exclude(crowd__round__state=Round.State.CLOSED)
        .filter(quota__gt=F("chains") + subquery_count(held))
        .exists()
    )


def is_silent() -> Q:
    """For a query of crowd workers."""
    return Q(status=Status.WORKING, seen_at__lt=timezone.now() - PLACE_KEPT_FOR)


def has_done_all() -> Q:
    """For a query from `workers_in`."""
    return Q(chains__gte=F("quota"))


def places_left(crowd: Crowd) -> int:
    holders = workers_in(crowd.round_id).filter(status__in=HOLDING_A_PLACE)
    staying = holders.filter(~is_silent() | has_done_all())
    return max(crowd.max_workers - staying.count(), 0)


def chains_to_come(crowd: Crowd) -> int:
    """Those that its workers have yet to do, and those of the workers who may still start."""
    at_work = workers_in(crowd.round_id).filter(~is_silent(), status=Status.WORKING)
    owed: int = at_work.aggregate(owed=Sum(F("quota") - F("chains"), default=0))["owed"]
    return owed + (places_left(crowd) * crowd.chains_per_worker if crowd.is_open else 0)


def has_crowd_to_come(round: Round) -> bool:
    """Whether a crowd may yet work in this round, or take it as its qualification."""
    crowds = Crowd.objects.filter(Q(round=round) | Q(round__qualification=round))
    return any(map(chains_to_come, crowds.exclude(round__state=Round.State.CLOSED)))


def shortfall(crowd: Crowd) -> int:
    """How many more assignments the round needs, if its gold items do not run out."""
    round, wanted = crowd.round, chains_to_come(crowd)
    gold = wanted // round.gold_every if round.gold_every else 0
    left = round.assignments.filter(is_done=False, purpose=Purpose.DATA).count()
    return 0 if round.takes_new_chains else max(wanted - gold - left, 0)
