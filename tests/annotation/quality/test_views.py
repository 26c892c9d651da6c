import re

import pytest

from annotation.notes.models import Note
from annotation.notes.reading import mark_read
from annotation.notes.sending import send_note
from annotation.quality import figures, views
from tests import make


@pytest.fixture
def client(lead, signed_in):
    return signed_in(lead)


@pytest.fixture
def round(project):
    """Two annotators agree on a flawed chain and a clean one, and split on a third."""
    made = make.open_round(project, 3, annotators_per_chain=2)
    for last in (make.flawed("missing_facts"), make.clean()):
        annotator = make.annotator(project)
        for content in (make.flawed(), make.clean(), last):
            make.submitted(annotator, content)
    return made


def words(html, of):
    part = re.search(rf'<(\w+)[^>]* id="{of}".*?</\1>', html, re.S)[0]
    return " ".join(re.sub("<.*?>", " ", part).split())


def test_alpha_is_shown_and_an_undefined_one_is_called_so(round, client):
    page = client.get(round.get_absolute_url()).text
    assert "(α) 0.44" in words(page, "alpha")
    assert "Factual error 1.00" in words(page, "agreement")
    assert "Irrelevant facts undefined" in words(page, "agreement")


def test_a_confusion_links_to_its_chains(round, client):
    page = client.get(round.get_absolute_url()).text
    assert "Missing facts / No error 1 See them" in words(page, "confusions")
    link = re.search(r'href="([^"]*)">See them', page)[1]
    assert list(client.get(link).context["page"]) == [round.project.chains.latest("pk")]


def test_the_next_round_is_shown_beside_this_one(round, project, annotator, client):
    following = make.open_round(project)
    make.submitted(annotator)
    page = client.get(following.get_absolute_url()).text
    assert "Factual error 1 100% was 33%" in words(page, "error-types")
    assert "undefined no chain is judged twice · Batch 1 : 0.44" in words(page, "alpha")


def test_a_row_counts_the_feedback_that_was_read(round, project, annotator, lead, client):
    notes = [send_note(Note(project=project, text="Well done."), by=lead) for _ in range(3)]
    mark_read(notes[0], annotator.user)
    page = client.get(round.get_absolute_url()).text
    assert f"{annotator} 0 – – – – 1 of 3" in words(page, "team")


def test_a_large_rounds_figures_load_apart_and_show_their_age(round, client, monkeypatch):
    for module in (figures, views):
        monkeypatch.setattr(module, "LARGEST_LIVE", 1)
    address = round.get_absolute_url()
    assert f'hx-get="{address}figures/" hx-trigger="load"' in client.get(address).text
    assert "0.44" in client.get(f"{address}figures/").text
    cached = client.get(address).text
    assert "0.44" in cached
    assert "Figures from " in cached
    assert 'hx-trigger="load"' not in cached
