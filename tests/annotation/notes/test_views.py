import pytest

from annotation.notes.models import Note
from annotation.notes.sending import send_note
from tests import make

INBOX = "/p/trivia/feedback/"


@pytest.fixture
def note(project, annotator, lead):
    return send_note(Note(project=project, text="Check the answer too."), by=lead)


def test_the_lead_sees_what_was_read(note, annotator, lead, signed_in):
    leads, theirs = signed_in(lead), signed_in(annotator.user)
    assert ">new<" in theirs.get(INBOX).text
    assert "not yet read" in leads.get(note.get_absolute_url()).text
    theirs.get(note.get_absolute_url())
    assert ">new<" not in theirs.get(INBOX).text
    assert "1 of 1" in leads.get(INBOX).text
    assert not leads.get(INBOX, {"state": "unread"}).context["page"]


def test_a_reply_brings_an_old_note_to_the_top(note, project, annotator, lead, signed_in):
    newer = send_note(Note(project=project, text="Another."), by=lead)
    leads, address = signed_in(lead), note.get_absolute_url()
    assert list(leads.get(INBOX).context["page"]) == [newer, note]
    signed_in(annotator.user).post(address, {"annotator": annotator.pk, "text": "Always?"})
    assert list(leads.get(INBOX).context["page"]) == [note, newer]
    leads.post(address, {"annotator": annotator.pk, "text": "Yes, always."})
    assert "Yes, always." in signed_in(annotator.user).get(address).text


def test_nobody_writes_in_a_peers_conversation(project, annotator, lead, signed_in):
    peer = make.annotator(project)
    note = send_note(Note(project=project, text="To both."), by=lead)
    signed_in(annotator.user).post(note.get_absolute_url(), {"annotator": peer.pk, "text": "Hi."})
    assert not note.replies.exists()
