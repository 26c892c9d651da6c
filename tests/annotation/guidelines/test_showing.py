import pytest

from accounts.refusal import Refusal
from annotation.guidelines.publishing import pin
from annotation.notes.models import Note
from annotation.notes.sending import send_note
from annotation.rounds.choosing import Choice, choose_chains
from annotation.rounds.lifecycle import move
from tests import make


@pytest.fixture(params=["pinned", "in a note"])
def show(request, project, lead):
    if request.param == "pinned":
        return lambda annotation: pin(annotation, comment="", by=lead)
    return lambda about: send_note(Note(project=project, annotation=about, text="See."), by=lead)


def test_work_is_shown_once_its_round_has_closed_and_is_then_never_served(project, annotator, show):
    round = make.open_round(project, 1)
    annotation = make.submitted(annotator)
    with pytest.raises(Refusal, match="part of Batch 1"):
        show(annotation)

    move(round, "closed")
    show(annotation)

    assert choose_chains(project, Choice(takes_used=True)) == []


def test_nor_is_work_shown_on_a_chain_that_a_round_has_yet_to_serve(project, show):
    waiting = make.annotation(make.chain(project))
    make.open_round(project, [waiting.chain])
    (item,) = make.gold(project)
    make.qualification(project)

    with pytest.raises(Refusal, match="part of Batch 1"):
        show(waiting)
    with pytest.raises(Refusal, match="part of Qualification 1"):
        show(item.revision.annotation)
