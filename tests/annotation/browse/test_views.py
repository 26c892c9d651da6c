from annotation.annotations.entering import Work
from annotation.notes.models import Note
from annotation.notes.sending import send_note
from annotation.review.verdicts import correct
from annotation.text.answers import AnswerKind
from tests import make


def test_side_by_side_shows_a_first_judgement_that_was_revised(project, annotator, lead, signed_in):
    make.open_round(project, 1)
    annotation = make.submitted(annotator, make.flawed("irrelevant_facts"))
    client, address = signed_in(lead), annotation.chain.get_absolute_url()
    assert "First judgement" not in client.get(address).text

    correct(annotation, Work.of(make.flawed()), revision=1, by=lead)

    latest, first = client.get(address).text.split("First judgement")
    assert "Irrelevant facts" in first
    assert "Irrelevant facts" not in latest


def test_work_that_is_shown_comes_with_its_questions_choices(db, signed_in):
    project = make.project(kind=AnswerKind.CHOICE)
    question = make.question(project, choices=["Swim", "Fly", "Burrow"], reference="Swim")
    chain, reader = make.chain(project, question, answer="Fly"), make.annotator(project)
    about = make.annotation(chain, make.flawed(answer="Swim"))
    note = Note(project=project, annotation=about, text="Like this.")
    send_note(note, by=make.member(project, "lead"))
    assert "Burrow" in signed_in(reader.user).get(note.get_absolute_url()).text
