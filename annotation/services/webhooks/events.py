"""Recording events. Call these in the transaction that makes the change.

They only write rows, so no request waits for a receiver or the broker. In a project where no
webhook wants the event, they make no query.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.models.annotations import Annotation
from annotation.models.projects import Project, Role
from annotation.models.review import Review
from annotation.models.rounds import Assignment, Purpose, Round
from annotation.models.webhooks import Delivery, EventType, FinishedRound, Webhook
from annotation.services.assignments import BATCH_SIZE, stranded_work
from annotation.services.webhooks.owners import owner_roles

# The API's path to what an event is about, from the project on, and what is said of it.
Subject = tuple[str, dict[str, Any]]


def announce(
    project: Project, event: EventType, subjects: Iterable[Subject], *, role: Role | None = None
) -> None:
    """Record an event for each subject. With a `role`, only its holders' webhooks are told."""
    if event not in project.webhook_events:
        return
    webhooks = list(_subscribers(project, event))
    if role:
        webhooks = [webhook for webhook in webhooks if role in owner_roles(webhook)]
    if not webhooks:
        return
    bodies = (body_of(project, event, subject) for subject in subjects)
    while batch := list(islice(bodies, BATCH_SIZE)):
        Delivery.objects.bulk_create(
            Delivery(webhook=webhook, event=event, body=body, role=role or "")
            for body in batch
            for webhook in webhooks
        )


def body_of(project: Project, event: str, subject: Subject) -> str:
    path, facts = subject
    url = f"{settings.SITE_URL}{settings.FORCE_SCRIPT_NAME}/api/v1/projects/{project.slug}/{path}/"
    data = {"project": project.slug, "url": url, **facts}
    payload = {"type": event, "timestamp": timezone.now(), "data": data}
    return json.dumps(payload, cls=DjangoJSONEncoder, separators=(",", ":"))


def announce_submit(project: Project, annotation: Annotation) -> None:
    announce(project, EventType.SUBMITTED, [_subject(annotation, annotation.latest.number)])


def announce_reviews(project: Project, reviews: list[Review]) -> None:
    announce(project, EventType.REVIEWED, _reviewed(reviews))


def announce_filled_rounds(project: Project) -> None:
    """Call it last in a write that may leave a round with nothing to do, since it takes a lock."""
    if _lock_round_subscribers(project):
        for round in filled_rounds(project):
            _finish(project, round, "filled")


def announce_closed_round(round: Round) -> None:
    if _lock_round_subscribers(round.project):
        _finish(round.project, round, "closed")


def filled_rounds(project: Project) -> list[Round]:
    """The running rounds that have all they ask for, and have not been announced."""
    left = Assignment.objects.filter(round=OuterRef("pk"), is_done=False, purpose=Purpose.DATA)
    rounds = project.rounds.filter(
        ~Exists(left),
        state__in=[Round.State.OPEN, Round.State.PAUSED],
        takes_new_chains=False,
        place_count__gt=0,
        finish=None,
    )
    return [round for round in rounds.order_by("pk") if not stranded_work(round.pk).exists()]


def _subscribers(project: Project, event: EventType) -> QuerySet[Webhook]:
    return project.webhooks.filter(is_on=True, events__has=event).order_by("pk")


def _lock_round_subscribers(project: Project) -> bool:
    """Two last submits take turns here. Otherwise each could see the other's chain as not done."""
    event = EventType.ROUND_FINISHED
    if event not in project.webhook_events:
        return False
    return bool(_subscribers(project, event).select_for_update(no_key=True).values_list("pk"))


def _finish(project: Project, round: Round, reason: str) -> None:
    _, is_news = FinishedRound.objects.get_or_create(round=round)
    if is_news:
        facts = {"id": round.pk, "name": round.name, "kind": round.kind, "reason": reason}
        announce(project, EventType.ROUND_FINISHED, [(f"rounds/{round.pk}", facts)])


def _reviewed(reviews: list[Review]) -> Iterator[Subject]:
    """A generator, so that it reads nothing unless a webhook wants the event."""
    stored = Review.objects.filter(pk__in=[review.pk for review in reviews]).order_by("pk")
    stored = stored.select_related("revision__annotation")
    for review in stored.defer("revision__data", "revision__search_text"):
        path, facts = _subject(review.revision.annotation, review.revision.number)
        yield path, facts | {"verdict": review.verdict, "made_final": review.made_final}


def _subject(annotation: Annotation, revision: int) -> Subject:
    """Ids and no names, so that anonymising a person leaves nothing to erase in the log."""
    return f"annotations/{annotation.pk}", {
        "id": annotation.pk,
        "revision": revision,
        "chain": annotation.chain_id,
        "round": annotation.round_id,
        "annotator": annotation.annotator_id,
        "purpose": annotation.purpose,
        "state": annotation.state,
    }
