"""What holds for every page."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models.notes import Note
from annotation.services.editor.submit import skip
from annotation.services.notes import send_note
from generation.services.prompts import current_prompt
from tests import make
from tests.pages import busy_site


@pytest.fixture
def site(project):
    return busy_site(project)


def test_pages_show_text_as_text_and_have_no_inline_script_or_style(site, signed_in):
    shown = ""
    for user, pages in [(site.lead, site.lead_pages), (site.annotator.user, site.annotator_pages)]:
        client = signed_in(user)
        for address in pages:
            response = client.get(address)
            assert response.status_code == 200, address
            assert "script-src 'self';" in response["Content-Security-Policy"]
            inline = r"<i id=leak|<script(?![^>]* src=)|<style|<[^>]* (style|on\w+|hx-on\S*)="
            assert not re.search(inline, response.text), address
            shown += response.text
    assert "&lt;i id=leak&gt;&amp;amp;" in shown


def test_every_link_leads_somewhere(site, signed_in):
    for user, pages in [(site.lead, site.lead_pages), (site.annotator.user, site.annotator_pages)]:
        client = signed_in(user)
        found = (re.findall(r'<a [^>]*href="(/p/[^"]*)"', client.get(each).text) for each in pages)
        for link in sorted({link.replace("&amp;", "&") for links in found for link in links}):
            response = client.get(link, follow=True)
            assert (response.status_code, b"errorlist" in response.getvalue()) == (200, False), link


def test_an_annotator_opens_no_page_of_the_leads_and_an_outsider_none_at_all(site, signed_in):
    annotator = signed_in(site.annotator.user)
    outsider = signed_in(make.member(make.project("other"), "lead", "annotator"))
    for address in site.lead_pages[1:]:
        if address not in site.annotator_pages:
            assert annotator.get(address).status_code == 403, address
    for address in site.lead_pages + site.annotator_pages:
        assert outsider.get(address).status_code == 404, address


def test_a_lead_cannot_reach_another_projects_rows_through_their_own(site, signed_in):
    client = signed_in(make.member(make.project("other"), "lead"))
    for address in site.lead_pages:
        if re.search(r"/\d+/", address):
            assert client.get(address.replace("trivia", "other")).status_code == 404, address


def test_no_page_makes_more_queries_as_the_work_grows(site, project, signed_in):
    def queries():
        counts = {}
        for user, pages in [
            (site.lead, site.lead_pages),
            (site.annotator.user, site.annotator_pages),
        ]:
            client = signed_in(user)
            for address in pages:
                with CaptureQueriesContext(connection) as made:
                    client.get(address)
                counts[user.pk, address] = len(made)
        return counts

    # The first visit would store the default.
    current_prompt(project)
    before = queries()
    round = project.rounds.get(state="open")
    round.takes_new_chains = True
    round.save()
    for _ in range(3):
        make.chain(project), make.chain(project)
        newcomer = make.annotator(project)
        about = make.submitted(newcomer)
        send_note(
            Note(project=project, annotator=newcomer, annotation=about, text="Hm."), by=site.lead
        )
        skip(project, newcomer.user, make.draft(newcomer).key, reason="dont_know")
        make.draft(newcomer)
    assert queries() == before
