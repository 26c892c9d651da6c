"""How many chains a crowd worker has done, and whether they may take another."""

from django.db.models import F, OuterRef, QuerySet

from annotation.models.annotations import Annotation
from annotation.models.crowd import CrowdWorker, Status
from annotation.models.expressions import subquery_count
from annotation.models.projects import Annotator
from annotation.models.rounds import Round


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
