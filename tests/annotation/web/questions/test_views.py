import pytest

from annotation.models.notes import Note
from annotation.rules.answers.kinds import AnswerKind
from annotation.services.annotations.work import Work
from annotation.services.notes import send_note
from annotation.services.review.writes import correct
from annotation.web.pagination import PER_PAGE
from tests import make
from tests.api import Caller


@pytest.fixture
def listed(lead, signed_in):
    client = signed_in(lead)
    return lambda tail: list(client.get(f"/p/trivia/questions/{tail}").context["page"])


def test_each_list_is_searched_and_filtered_by_its_address(project, listed):
    emu = make.annotation(make.chain(project, make.question(project, "Can an Emu fly?")))
    other = make.annotation(make.chain(project), make.clean())
    assert listed("?search=emu") == [emu.chain.question]
    assert listed("chains/?search=EMU") == [emu.chain]
    assert listed("annotations/") == [other, emu]
    assert listed("annotations/?type=none&flag=any") == [other]
    assert listed("annotations/?type=nonsense") == []


def test_the_next_page_keeps_the_filters(project, lead, signed_in, listed):
    questions = [make.question(project) for _ in range(PER_PAGE + 1)]
    first = signed_in(lead).get("/p/trivia/questions/?split=train")
    assert 'href="?split=train&amp;page=2"' in first.text
    assert listed("?split=train&page=2") == questions[-1:]


def test_ml_staff_browse_but_are_offered_no_verdict(project, ml, signed_in):
    annotation = make.annotation(make.chain(project), labelled_by="model")
    client = signed_in(ml)
    for address in ("/p/trivia/questions/annotations/", annotation.get_absolute_url()):
        text = client.get(address).text
        assert "model-labelled" in text
        assert "Accept " not in text
    assert client.post(f"{annotation.get_absolute_url()}verdict/").status_code == 403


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


def test_a_questions_page_shows_passages_aliases_and_metadata_as_text(project, lead, signed_in):
    passages = [{"title": "<i>Emu", "text": "<script>Emus run."}]
    question = make.question(
        project, passages=passages, aliases=["<u>no"], metadata={"items": "<b>x"}
    )
    page = signed_in(lead).get(question.get_absolute_url()).text

    for shown in ("&lt;i&gt;Emu", "&lt;script&gt;Emus run.", "&lt;u&gt;no", "&lt;b&gt;x"):
        assert shown in page


def test_a_common_word_is_counted_only_on_request(project, lead, signed_in, monkeypatch):
    monkeypatch.setattr("annotation.services.search.FEW_MATCHES", 2)
    monkeypatch.setattr("annotation.web.pagination.PER_PAGE", 2)
    make.question(project, "Can an emu fly?")
    questions, client = [make.question(project) for _ in range(5)], signed_in(lead)

    def shown(**query):
        response = client.get("/p/trivia/questions/", {"search": "penguin", **query})
        return list(response.context["page"]), response.text

    for odd in ("1", "0", "-1", "x"):
        rows, text = shown(page=odd)
        assert rows == questions[:2]
    for words in ("More than 2 that match", "count=all", "Archive all that match", "1 to 2<"):
        assert words in text
    assert shown(page=2)[0] == questions[2:4]
    for query, wanted in [({"count": "all"}, questions[:2]), ({"page": "9" * 30}, questions[4:])]:
        rows, text = shown(**query)
        assert rows == wanted
        assert all(words in text for words in ("5 that match", "Archive 5 questions", " of 5<"))
    assert Caller(lead).listed("questions/?search=penguin") == [each.pk for each in questions]
