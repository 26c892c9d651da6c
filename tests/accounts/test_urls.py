"""Signing in and out, and changing a password."""

import pytest
from django.contrib.auth import get_user
from django.urls import reverse

from tests import make

pytestmark = pytest.mark.django_db


def sign_in(client, name, password=make.PASSWORD, **fields):
    return client.post(reverse("account_login"), {"login": name, "password": password} | fields)


def test_signing_in_returns_to_the_page_that_asked(client, lead):
    page = reverse("team", args=["trivia"])
    form = client.get(page, follow=True)
    assert f'name="next" value="{page}"' in form.text
    assert sign_in(client, lead.username, next=page).url == page
    assert client.get(page).status_code == 200


def test_signing_in_never_leads_to_another_site(client, lead):
    assert sign_in(client, lead.username, next="https://example.org/").url == reverse("projects")


def test_a_name_may_be_typed_in_any_case_and_with_stray_spaces(client, lead):
    sign_in(client, f" {lead.username.upper()} ")
    assert get_user(client) == lead


def test_a_wrong_password_is_refused_and_guessing_is_cut_off(client, lead):
    assert "not correct" in sign_in(client, lead.username, "wrong").text
    for _ in range(4):
        sign_in(client, lead.username, "wrong")
    assert "Too many failed" in sign_in(client, lead.username).text
    assert get_user(client).is_anonymous


def test_a_deactivated_account_is_told_so(client):
    reply = sign_in(client, make.user(is_active=False).username)
    assert "deactivated" in client.get(reply.url).text
    assert get_user(client).is_anonymous


def test_nobody_can_sign_up_uninvited(client):
    assert client.post("/accounts/signup/", make.account("eve")).status_code == 404


def test_signing_out_takes_a_post(lead, signed_in):
    client = signed_in(lead)
    client.get(reverse("account_logout"))
    assert get_user(client) == lead
    client.post(reverse("account_logout"))
    assert get_user(client).is_anonymous


def test_signing_out_twice_does_not_sign_out_the_next_sign_in(client):
    assert "logout" not in client.post(reverse("account_logout"), follow=True).redirect_chain[-1][0]


def test_changing_a_password_needs_the_old_one_and_signs_out_other_browsers(lead, signed_in):
    here, elsewhere = signed_in(lead), signed_in(lead)
    page = reverse("account_change_password")
    new = {"password1": "another long phrase", "password2": "another long phrase"}
    assert here.get(page).status_code == 200
    assert here.post(page, new | {"oldpassword": "wrong"}).context["form"].errors

    reply = here.post(page, new | {"oldpassword": make.PASSWORD}, follow=True)
    assert "Your password is changed." in reply.text
    assert get_user(here).check_password("another long phrase")
    assert get_user(elsewhere).is_anonymous


def test_behind_a_proxy_guesses_are_counted_for_each_client(client, lead, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    for guess in range(10):
        # The first address is the client's own claim, and the last the proxy's word.
        client.defaults["HTTP_X_FORWARDED_FOR"] = f"192.0.2.{guess}, 198.51.100.1"
        sign_in(client, f"someone-{guess}", "wrong")
    assert "Too many failed" in sign_in(client, lead.username).text
    client.defaults["HTTP_X_FORWARDED_FOR"] = "198.51.100.2"
    sign_in(client, lead.username)
    assert get_user(client) == lead


def test_a_flood_of_sign_ins_is_told_to_wait(client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login": "1/m/ip"}
    sign_in(client, "someone")
    reply = sign_in(client, "someone")
    assert (reply.status_code, "Wait a minute" in reply.text) == (429, True)
