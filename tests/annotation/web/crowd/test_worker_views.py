import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from annotation.services.crowd.writes import make_resume_link, stop_worker
from annotation.services.projects import invite, set_roles
from annotation.services.rounds.writes import set_state
from chainmark.people.services import anonymise, issue_reset_link, set_active, set_admin
from refusals import Refusal
from tests import make
from tests.chainmark.test_urls import address as address_of_page
from tests.chainmark.test_urls import at_the_gate
from tests.crowds import CODES, address, browser_of, hire, with_a_test
from tests.page_routes import FOR_ANYONE, PAGES

ANNOTATE = "/p/trivia/annotate/"


@pytest.fixture
def crowd(project):
    return hire(make.open_round(project, 6))


def codes_in(reply):
    return {code for code in CODES.values() if code in reply.text}


def is_in_the_editor(client):
    return 'id="workspace"' in client.get(ANNOTATE, follow=True).text


def test_looking_at_the_link_takes_no_place_and_shows_no_code(crowd, client):
    assert client.head(address(crowd)).status_code == 200
    reply = client.get(address(crowd))
    assert "Annotate 2 chains" in reply.text
    assert (codes_in(reply), crowd.workers.count(), User.objects.count()) == (set(), 0, 0)


@pytest.mark.parametrize(
    ("query", "said"),
    [("", "lacks your id"), ("?PROLIFIC_PID={{%PROLIFIC_PID%}}", "“{{%PROLIFIC_PID%}}” where")],
)
def test_a_link_without_an_id_says_so(crowd, client, query, said):
    for reply in (client.get(crowd.path + query), client.post(crowd.path + query)):
        assert (reply.status_code, said in reply.text) == (409, True)


def test_a_browser_that_keeps_no_cookie_takes_no_place(crowd, client):
    assert "needs cookies" in client.post(address(crowd)).text
    assert not crowd.workers.exists()


def test_the_cookie_alone_resumes_the_work_and_needs_no_session(crowd, settings):
    settings.OIDC_NAME = "Example ID"
    first = browser_of(crowd)
    draft = make.draft(first.worker.annotator)
    cookie = first.cookies["chainmark_crowd_trivia"]
    assert (cookie["max-age"], cookie["httponly"], cookie["samesite"]) == (365 * 86400, True, "Lax")
    restarted = Client()
    restarted.cookies[cookie.key] = cookie.value
    for link in (address(crowd), crowd.path, draft.get_absolute_url()):
        reply = restarted.get(link, follow=True)
        assert (str(draft.key) in reply.text, codes_in(reply)) == (True, set())
    assert "0 of 2" in reply.text
    assert not Session.objects.exists()


def test_knowing_an_id_opens_neither_the_work_nor_the_code(crowd, client):
    stop_worker(browser_of(crowd).worker, by=None)
    client.get(address(crowd, "bo"))
    for reply in (client.get(address(crowd)), client.post(address(crowd))):
        assert ("in another browser" in reply.text, codes_in(reply)) == (True, set())
    assert client.get(ANNOTATE).url.startswith("/accounts/login/")


def test_a_second_id_in_one_browser_is_refused(crowd):
    assert "another id" in browser_of(crowd).post(address(crowd, "bo")).text
    assert crowd.workers.count() == 1


def test_a_staff_members_name_is_an_id_like_any_other(crowd, lead):
    user = browser_of(crowd, lead.username).worker.annotator.user
    assert (user != lead, user.has_usable_password()) == (True, False)


def test_someone_who_is_signed_in_stays_who_they_are(crowd, lead, signed_in):
    client = signed_in(lead)
    resume = make_resume_link((worker := browser_of(crowd, "bo")).worker, by=lead).path
    client.cookies.update(worker.cookies)
    for link in (address(crowd), resume):
        assert f"signed in as {lead}" in client.post(link).text
    assert client.get("/p/trivia/team/").wsgi_request.user == lead
    assert crowd.workers.count() == 1


def test_a_worker_is_an_annotator_in_their_project_and_nobody_anywhere_else(crowd):
    client = browser_of(crowd)
    for page in PAGES.keys() - FOR_ANYONE:
        url = address_of_page(page)
        inside = "admitted" if "annotator" in PAGES[page] else "forbidden"
        wanted = inside if url.startswith("/p/trivia/") else "asked to sign in"
        assert at_the_gate(client, "GET", url) == wanted, page

    other = make.project("other")
    client.cookies["chainmark_crowd_other"] = client.cookies["chainmark_crowd_trivia"].value
    assert at_the_gate(client, "GET", "/p/other/annotate/") == "asked to sign in"
    assert client.get("/api/v1/projects/trivia/drafts/").status_code == 401
    client.post(invite(project=other, roles=["lead"]))
    assert not other.memberships.exists()


def test_no_page_of_a_workers_leads_to_a_sign_in(crowd):
    client = browser_of(crowd)
    for page in ("annotate", "my_work", "guidelines", "inbox"):
        text = client.get(reverse(page, args=["trivia"]), follow=True).text
        links = re.findall(r'<(?:a|form) [^>]*(?:href|action)="(/[^"]*)"', text)
        assert {link[:10] for link in links} == {"/p/trivia/"}, page


def test_a_worker_cannot_open_a_peers_work(crowd):
    theirs = make.submitted(browser_of(crowd, "bo").worker.annotator).draft
    client = browser_of(crowd)
    assert client.get(theirs.get_absolute_url()).url == ANNOTATE
    assert client.get(reverse("reviewed_work", args=["trivia", theirs.key])).status_code == 404


def test_the_code_comes_after_the_last_chain_and_the_work_is_then_fixed(project):
    crowd = hire(make.open_round(project), return_url="https://example.org/?c={code}&who={id}")
    client = browser_of(crowd, "a@b")
    draft = make.submitted(client.worker.annotator).draft
    make.submitted(client.worker.annotator)
    for link in (ANNOTATE, address(crowd, "a@b"), draft.get_absolute_url()):
        reply = client.get(link, follow=True)
        assert codes_in(reply) == {"DONE42"}
    assert 'href="https://example.org/?c=DONE42&amp;who=a%40b"' in reply.text
    assert client.post(reverse("submit", args=["trivia", draft.key])).status_code == 409


def test_someone_who_fails_gets_their_code_and_not_the_answers(project):
    crowd = with_a_test(project)
    client = browser_of(crowd)
    make.submitted(client.worker.annotator, make.clean())
    make.draft(client.worker.annotator)
    reply = client.get(
        reverse("result", args=["trivia", crowd.round.qualification_id]), follow=True
    )
    assert "https://app.prolific.com/submissions/complete?cc=OUT42" in reply.text
    assert (codes_in(reply), "Penguins" in reply.text) == ({"OUT42"}, False)


def test_a_return_url_that_takes_no_code_is_only_for_those_who_complete(project):
    crowd = hire(make.open_round(project), 2, 1, return_url="https://example.org/credit")
    finished, stopped = browser_of(crowd, "a"), browser_of(crowd, "b")
    make.submitted(finished.worker.annotator)
    stop_worker(stopped.worker, by=None)
    assert ["/credit" in each.get(crowd.path).text for each in (finished, stopped)] == [True, False]


def test_the_waiting_page_goes_on_by_itself_or_finishes_when_asked(crowd):
    patient, hasty = browser_of(crowd, "a"), browser_of(crowd, "b")
    set_state(crowd.round, "paused")
    reply = patient.get(ANNOTATE, follow=True)
    assert ("Finish now" in reply.text, codes_in(reply)) == (True, set())
    assert codes_in(hasty.post(crowd.path, {"finish": "now"}, follow=True)) == {"PART42"}
    set_state(crowd.round, "open")
    assert patient.get(crowd.path, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_a_link_to_resume_works_once_and_shuts_the_old_browser_out(crowd, lead):
    old, new, late = browser_of(crowd), Client(), Client()
    link = make_resume_link(old.worker, by=lead).path
    late.get(link), new.get(link)
    assert is_in_the_editor(old)
    assert "another id" in browser_of(crowd, "bo").post(link).text
    new.post(link)
    assert "has been used" in late.post(link).text
    assert [is_in_the_editor(each) for each in (old, new, late)] == [False, True, False]


def test_a_link_to_resume_ends_with_time_or_its_makers_role(crowd, lead, client):
    worker = browser_of(crowd).worker
    link = make_resume_link(worker, by=None).path
    crowd.workers.update(resume_expires_at=timezone.now())
    assert client.get(link).status_code == 409
    link = make_resume_link(worker, by=lead).path
    make.member(crowd.round.project, "lead")
    set_roles(project=crowd.round.project, user=lead, roles=[])
    assert client.get(link).status_code == 409


def test_an_admin_can_deactivate_or_anonymise_a_worker_but_not_let_them_sign_in(crowd):
    client, admin = browser_of(crowd), make.user(is_superuser=True)
    person = client.worker.annotator.user
    with pytest.raises(Refusal, match="crowd worker"):
        issue_reset_link(person, by=admin)
    with pytest.raises(Refusal, match="crowd worker"):
        set_admin(person, True, by=admin)
    set_active(person, False, by=admin)
    assert codes_in(client.get(ANNOTATE, follow=True)) == {"OUT42"}
    anonymise(person, username=person.username, by=admin)
    assert crowd.workers.values_list("platform_id", "secret_hash").get() == ("", "")
    assert client.get(ANNOTATE).url.startswith("/accounts/login/")
