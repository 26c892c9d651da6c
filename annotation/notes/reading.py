"""Which notes a person may read, and which they have."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import User
from annotation.notes.models import Note, Receipt
from annotation.projects.models import Membership, Project, Role


def visible_notes(project: Project, user: User, *, is_lead: bool) -> QuerySet[Note]:
    """Leads see all. Anyone else sees what was sent to them, and their own conversations."""
    if is_lead:
        return project.notes.all()
    received = Exists(Receipt.objects.filter(note=OuterRef("pk"), user=user))
    # One who was a lead has receipts for other people's conversations too.
    to_the_team = Q(received, annotator=None)
    return project.notes.filter(Q(annotator__user=user) | to_the_team, is_draft=False)


def unread(project: Project, user: User) -> QuerySet[Receipt]:
    """Not other people's conversations, which one who is no longer a lead could never open."""
    is_lead = Exists(Membership.objects.filter(project=project, user=user, roles__has=Role.LEAD))
    can_open = Q(note__annotator=None) | Q(note__annotator__user=user) | is_lead
    return Receipt.objects.filter(can_open, user=user, read_at=None, note__project=project)


def mark_read(note: Note, user: User) -> None:
    """Record that a person has seen a note and its replies."""
    thread = Q(note=note) | Q(note__parent=note)
    Receipt.objects.filter(thread, user=user, read_at=None).update(read_at=timezone.now())
