"""Notes and replies: sending them, to an inbox and by e-mail, and who may read which."""

import logging
from collections.abc import Iterable
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import get_connection, send_mail
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import User
from annotation.models.notes import Note, Receipt
from annotation.models.projects import Annotator, Membership, Project, Role
from annotation.services.guidelines import check_can_show
from annotation.services.log import Kind, record
from refusals import Refusal

logger = logging.getLogger(__name__)

SENT_ALREADY = "This note has been sent already."


@transaction.atomic
def send_note(note: Note, *, by: User | None) -> Note:
    """Send a new note or a draft. With no annotator it goes to the team: its round's, if any."""
    about = note.annotation
    if not (note.text.strip() or note.review):
        raise Refusal("Write the note before you send it.")
    if note.pk and not Note.objects.filter(pk=note.pk, is_draft=True).update(is_draft=False):
        raise Refusal(SENT_ALREADY)
    if about and note.annotator is None:
        check_can_show(about.chain)
    elif about and note.annotator != about.annotator:
        raise Refusal("A note about an annotation goes to its own annotator, or to the team.")

    readers = _only(note.annotator) if note.annotator else _team_for(note)
    if not readers:
        raise Refusal("This team has no annotators yet, so nobody would get the note.")
    note.round = about.round if about else note.round
    note.author, note.is_draft, note.created_at = by, False, timezone.now()
    note.save()
    _deliver(note, readers)
    return note


@transaction.atomic
def discard_draft(note: Note, *, by: User) -> None:
    discarded, _ = Note.objects.filter(pk=note.pk, is_draft=True).delete()
    if not discarded:
        raise Refusal(SENT_ALREADY)
    reader = note.annotator.user if note.annotator else None
    text = f"Discarded a report on “{note.round}”"
    record(note.project, Kind.DELETION, text, by=by, about=reader)


@transaction.atomic
def reply(note: Note, *, annotator: Annotator, text: str, by: User) -> Note:
    """Add to one annotator's conversation with the leads. Nobody else sees it."""
    note = note.parent or note
    if note.is_draft or not _has_reached(note, annotator):
        raise Refusal(f"This note was not sent to {annotator}.")
    if not text.strip():
        raise Refusal("Write the reply before you send it.")
    answer = note.replies.create(project=note.project, annotator=annotator, author=by, text=text)
    if by == annotator.user:
        leads = note.project.members(Role.LEAD)
        involved = Note.objects.filter(Q(pk=note.pk) | Q(parent=note)).values("author")
        _deliver(answer, leads.filter(pk__in=involved).exclude(pk=by.pk) or leads)
    else:
        _deliver(answer, _only(annotator))
    return answer


def tell_leads(project: Project, text: str, *, by: User | None) -> None:
    """Tell each lead of a side effect. That includes its cause, `by`, who may not have meant it."""
    for lead in project.annotators.filter(user__in=project.members(Role.LEAD)):
        note = project.notes.create(annotator=lead, author=by, text=text)
        _deliver(note, _only(lead), to_author=True)


def with_an_inbox(project: Project) -> QuerySet[Annotator]:
    has_one = Q(roles__has=Role.ANNOTATOR) | Q(roles__has=Role.LEAD)
    return project.annotators.filter(user__in=project.memberships.filter(has_one).values("user"))


def can_be_told(annotator: Annotator | None) -> bool:
    return annotator is not None and with_an_inbox(annotator.project).contains(annotator)


def _has_reached(note: Note, annotator: Annotator) -> bool:
    if note.annotator:
        return note.annotator == annotator
    is_own = note.author_id == annotator.user_id
    return is_own or note.receipts.filter(user__annotators=annotator).exists()


def _team_for(note: Note) -> QuerySet[User]:
    """A crowd gets only the notes on its own round, and none that shows someone's work."""
    people, round = note.project.annotators, None if note.annotation else note.round
    is_reader = Q(hired_for=None)
    if round and not round.is_for_everyone:
        is_reader = Q(rounds=round)
    if round:
        is_reader |= Q(hired_for=round)
    return note.project.members(Role.ANNOTATOR).filter(
        pk__in=people.filter(is_reader).values("user")
    )


def _only(annotator: Annotator) -> QuerySet[User]:
    if not can_be_told(annotator):
        raise Refusal(f"{annotator} is not in the project's team, and cannot read a note.")
    return User.objects.filter(annotators=annotator)


def _deliver(note: Note, readers: Iterable[User], *, to_author: bool = False) -> None:
    others = [reader for reader in readers if to_author or reader != note.author]
    Receipt.objects.bulk_create(Receipt(note=note, user=reader) for reader in others)
    addresses = [reader.email for reader in others if reader.email and reader.is_active]
    if settings.SENDS_EMAIL and addresses:
        # A mail server that is down is logged. The note is in the inbox all the same.
        # No `partial`: Django logs the callback's name, and fails where there is none.
        transaction.on_commit(lambda: _email(note, addresses), robust=True)


def _email(note: Note, addresses: list[str]) -> None:
    subject = " ".join(f"{note.project}: {note.subject}".split())
    author = note.author or "Chainmark"
    body = f"{author} wrote:\n\n{note.text}\n\n{settings.SITE_URL}{note.get_absolute_url()}\n"
    with get_connection() as connection:
        for address in addresses:
            try:
                send_mail(subject, body, None, [address], connection=connection)
            except SMTPRecipientsRefused:
                # One person's dead address must not cost the rest of the team their mail.
                logger.warning("The mail server refused the address %s.", address)


def visible_notes(project: Project, user: User, *, is_lead: bool) -> QuerySet[Note]:
    """Leads see all. Anyone else sees what was sent to them, and their own conversations."""
    if is_lead:
        return project.notes.all()
    received = Exists(Receipt.objects.filter(note=OuterRef("pk"), user=user))
    # A former lead has receipts for other people's conversations too.
    to_the_team = Q(received, annotator=None)
    return project.notes.filter(Q(annotator__user=user) | to_the_team, is_draft=False)


def unread(project: Project, user: User) -> QuerySet[Receipt]:
    """Excludes other people's conversations, which a former lead can no longer open."""
    is_lead = Exists(Membership.objects.filter(project=project, user=user, roles__has=Role.LEAD))
    can_open = Q(note__annotator=None) | Q(note__annotator__user=user) | is_lead
    return Receipt.objects.filter(can_open, user=user, read_at=None, note__project=project)


def mark_read(note: Note, user: User) -> None:
    """Record that a person has seen a note and its replies."""
    thread = Q(note=note) | Q(note__parent=note)
    Receipt.objects.filter(thread, user=user, read_at=None).update(read_at=timezone.now())
