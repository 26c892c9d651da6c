"""What a lead should read next."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from annotation.annotations.models import Annotation, Dispute, State
from annotation.rounds.models import Purpose


@dataclass(frozen=True)
class Queue:
    # How many wait for each reason, in the order in which they come.
    sizes: dict[str, int]
    annotation: Annotation | None = None
    reason: str = ""

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


def is_disputed() -> Q:
    return Q(pk__in=Dispute.objects.filter(settled_at=None).values("annotation"))


def _tiers() -> dict[str, Q]:
    disputed = is_disputed()
    # Answers to gold items are in it: left unreviewed, they would stand out in "My work".
    waiting = Q(state=State.SUBMITTED) & ~Q(purpose=Purpose.QUALIFICATION) & ~disputed
    return {
        "disputed": disputed,
        "flagged": waiting & ~Q(flags=[]),
        "disagreeing": waiting & Q(flags=[], disagrees=True),
        "sampled": waiting & Q(flags=[], disagrees=False),
    }


def queue_sizes(annotations: QuerySet[Annotation]) -> dict[str, int]:
    return annotations.aggregate(**{key: Count("pk", filter=q) for key, q in _tiers().items()})


def review_queue(annotations: QuerySet[Annotation], *, passed: int = 0) -> Queue:
    """The annotation at the head, once the lead has passed over so many."""
    sizes = queue_sizes(annotations)
    for reason, tier in _tiers().items():
        if passed < sizes[reason]:
            order = ["lot", "pk"] if reason == "sampled" else ["chain", "pk"]
            head = annotations.filter(tier).order_by(*order)[passed : passed + 1]
            return Queue(sizes, next(iter(head), None), reason)
        passed -= sizes[reason]
    return Queue(sizes)
