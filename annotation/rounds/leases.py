"""An assignment is held for a while, and is anyone's again once that has passed."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.rounds.models import Assignment, Purpose

LEASE = timedelta(minutes=30)


def lease_end() -> datetime:
    return timezone.now() + LEASE


def free_places() -> QuerySet[Assignment]:
    unheld = Q(annotator=None) | Q(leased_until__lt=timezone.now())
    return Assignment.objects.filter(unheld, is_done=False, purpose=Purpose.DATA)


def release(assignments: QuerySet[Assignment]) -> int:
    """End the leases among these assignments. Their holders' drafts are kept."""
    held = assignments.filter(is_done=False, annotator__isnull=False)
    made_for_the_holder, _ = held.exclude(purpose=Purpose.DATA).delete()
    return made_for_the_holder + held.update(annotator=None, leased_until=None)
