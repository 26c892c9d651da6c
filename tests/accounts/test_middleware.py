from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import reverse

from tests import make

TEAM = "/p/trivia/team/"


def test_htmx_is_sent_to_sign_in_and_then_back_to_its_page(client, project):
    page = "/p/trivia/questions/?page=2&split=test"
    reply = client.get(TEAM, headers={"HX-Request": "true", "HX-Current-URL": f"http://x{page}#a"})
    target = urlsplit(reply["HX-Redirect"])
    assert (reply.status_code, reply.content) == (401, b"")
    assert (target.path, parse_qs(target.query)) == (reverse("account_login"), {"next": [page]})


@pytest.fixture
def refused(lead, signed_in):
    """Post something that is refused: the only lead tries to leave."""
    client = signed_in(lead)
    url = reverse("member", args=["trivia", lead.pk])
    return lambda **headers: client.post(url, {"remove": ""}, headers=headers, follow=True)


def test_a_refusal_is_shown_on_the_page_that_asked(refused):
    reply = refused(Referer=f"http://testserver{TEAM}")
    assert (reply.request["PATH_INFO"], "only lead" in reply.text) == (TEAM, True)


def test_htmx_reloads_that_page_and_swaps_nothing_in(refused):
    reply = refused(Referer=f"http://testserver{TEAM}", HX_Request="true")
    assert (reply["HX-Redirect"], reply.content) == (f"http://testserver{TEAM}", b"")
    assert "only lead" in reply.client.get(TEAM).text


@pytest.mark.parametrize("origin", ["", "https://example.org/"])
def test_with_no_page_of_ours_to_return_to_a_refusal_has_its_own(refused, origin):
    reply = refused(Referer=origin)
    assert (reply.status_code, "only lead" in reply.text) == (409, True)


def test_a_form_without_its_token_gets_a_page_that_explains(client, db):
    client.handler.enforce_csrf_checks = True
    reply = client.post(reverse("account_login"), {"login": "ada", "password": make.PASSWORD})
    assert (reply.status_code, "reload it" in reply.text) == (403, True)
