"""An assignment is held for a while, and is anyone's again once that has passed."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from annotation.prepared import Update, prepared_update
from annotation.projects.models import Annotator
from annotation.questions.models import Chain
from annotation.rounds.models import Assignment, Purpose

LEASE = timedelta(minutes=30)


def lease_end() -> datetime:
    return timezone.now() + LEASE


def free_places() -> QuerySet[Assignment]:
    # The database's clock, since this is part of queries that are prepared once.
    unheld = Q(annotator=None) | Q(leased_until__lt=Now())
    return Assignment.objects.filter(unheld, is_done=False, purpose=Purpose.DATA)


def renew(*, annotator: Annotator, chain: Chain) -> None:
    """Extend a person's lease, even one that has expired, unless the place has gone."""
    _extend(annotator, chain, lease_end())


@prepared_update
def _extend(annotator: Annotator, chain: Chain, until: datetime) -> Update:
    held = Assignment.objects.filter(chain=chain, annotator=annotator, is_done=False)
    return held, {"leased_until": until}


@transaction.atomic(savepoint=False)
def release(assignments: QuerySet[Assignment]) -> int:
    """End the leases among these assignments. Their holders' drafts are kept."""
    # Locked first, since an update through a join would not notice a submit that it waited for.
    leased = assignments.filter(is_done=False, annotator__isnull=False)
    ids = [place.pk for place in leased.select_for_update(of=["self"]).order_by("pk")]
    held = Assignment.objects.filter(pk__in=ids)
    held.exclude(purpose=Purpose.DATA).delete()
    reopen(held)
    return len(ids)


def reopen(assignments: QuerySet[Assignment]) -> None:
    assignments.update(annotator=None, leased_until=timezone.now(), is_done=False, turn=0)
