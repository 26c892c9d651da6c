"""What a lead should read next."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.annotations.models import Annotation, Dispute, State
from annotation.editor.models import Draft
from annotation.projects.models import Annotator, Membership, Role
from annotation.rounds.models import Purpose

# Why one with no dispute is in the queue.
TIERS = {
    "flagged": ~Q(flags=[]),
    "disagreeing": Q(flags=[], disagrees=True),
    "sampled": Q(flags=[], disagrees=False),
}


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


def _waiting(annotations: QuerySet[Annotation]) -> QuerySet[Annotation]:
    # Answers to gold items are in it: left unreviewed, they would stand out in "My work".
    undecided = annotations.filter(~is_disputed(), Q(state=State.SUBMITTED) | _is_stranded())
    return undecided.exclude(purpose=Purpose.QUALIFICATION)


def _is_stranded() -> Q:
    """Returned to someone who has since stopped annotating, so that it will never come back."""
    annotates = Membership.objects.filter(
        project=OuterRef("project"), user=OuterRef("user"), roles__has=Role.ANNOTATOR
    )
    gone = Annotator.objects.filter(~Exists(annotates))
    waiting = Draft.objects.filter(is_pending=True, annotator__in=gone)
    return Q(state=State.RETURNED, pk__in=waiting.values("annotation"))


def queue_sizes(annotations: QuerySet[Annotation]) -> dict[str, int]:
    tallies = {reason: Count("flags", filter=tier) for reason, tier in TIERS.items()}
    disputed = annotations.filter(is_disputed()).count()
    return {"disputed": disputed} | _waiting(annotations).aggregate(**tallies)


def review_queue(annotations: QuerySet[Annotation], *, passed: int = 0) -> Queue:
    """The annotation at the head, once the lead has passed over so many."""
    sizes = queue_sizes(annotations)
    tiers = {"disputed": annotations.filter(is_disputed())}
    tiers |= {reason: _waiting(annotations).filter(tier) for reason, tier in TIERS.items()}
    for reason, rows in tiers.items():
        if passed < sizes[reason]:
            order = ["lot", "pk"] if reason == "sampled" else ["chain", "pk"]
            head = rows.order_by(*order)[passed : passed + 1]
            return Queue(sizes, next(iter(head), None), reason)
        passed -= sizes[reason]
    return Queue(sizes)
