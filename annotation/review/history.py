"""Who changed what in an annotation, and when."""

from dataclasses import dataclass
from datetime import datetime

from annotation.annotations.models import Annotation, Revision
from annotation.review.models import Review


@dataclass(frozen=True)
class Event:
    at: datetime
    who: str
    what: str
    comment: str = ""
    revision: Revision | None = None
    previous: Revision | None = None


def history_of(annotation: Annotation) -> list[Event]:
    annotator = str(annotation.annotator or "An import")
    events, previous = [], None
    for revision in annotation.revisions.select_related("author").order_by("number"):
        blind = "knowing the reference" if revision.saw_reference else "blind"
        what = f"wrote revision {revision.number}, {blind}"
        who = str(revision.author or annotator)
        events.append(Event(revision.created_at, who, what, "", revision, previous))
        previous = revision
    for review in Review.objects.filter(revision__annotation=annotation).select_related(
        "lead", "revision"
    ):
        what = f"{review.get_verdict_display().lower()} revision {review.revision.number}"
        events.append(Event(review.created_at, str(review.lead or "A lead"), what, review.comment))
    if dispute := getattr(annotation, "dispute", None):
        events.append(
            Event(dispute.created_at, annotator, "disputed the reference", dispute.reason)
        )
        if dispute.settled_at:
            events.append(Event(dispute.settled_at, "A lead", "settled the dispute"))
    return sorted(events, key=lambda event: event.at)
