import pytest

from annotation.notes.models import Note
from annotation.notes.reading import mark_read, unread, visible_notes
from annotation.notes.sending import reply, send_note
from annotation.projects.team import set_roles
from tests import make


@pytest.fixture
def peer(project):
    return make.annotator(project)


@pytest.fixture
def to_all(project, annotator, peer, lead):
    """A note to the team, to which two annotators have replied."""
    note = send_note(Note(project=project, text="to all"), by=lead)
    reply(note, annotator=annotator, text="own reply", by=annotator.user)
    reply(note, annotator=peer, text="peer's reply", by=peer.user)
    return note


def seen(project, user, is_lead=False):
    return {note.text for note in visible_notes(project, user, is_lead=is_lead)}


def test_an_annotator_sees_neither_a_peers_notes_nor_a_draft(
    project, annotator, peer, lead, to_all
):
    send_note(Note(project=project, annotator=peer, text="to the peer"), by=lead)
    reply(to_all, annotator=peer, text="answer to the peer", by=lead)
    project.notes.create(annotator=annotator, text="draft", is_draft=True)

    assert seen(project, annotator.user) == {"to all", "own reply"}
    assert len(seen(project, lead, is_lead=True)) == 6


def test_reading_a_note_reads_its_replies_for_that_person_alone(project, annotator, peer, to_all):
    reply(to_all, annotator=annotator, text="answer", by=to_all.author)
    assert unread(project, annotator.user).count() == 2

    mark_read(to_all, annotator.user)

    assert [unread(project, each.user).count() for each in (annotator, peer)] == [0, 1]


def test_one_who_is_no_longer_a_lead_loses_other_peoples_conversations(project, lead, to_all):
    assert unread(project, lead).count() == 2
    make.member(project, "lead")

    set_roles(project=project, user=lead, roles=["annotator"])

    assert (seen(project, lead), unread(project, lead).count()) == (set(), 0)
