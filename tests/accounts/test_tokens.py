from datetime import timedelta

from accounts.models import Token
from accounts.tokens import make_token, revoke_token
from tests import make
from tests.api import Caller


def test_the_database_holds_too_little_to_call_with(db):
    caller = Caller(make.user())
    [stored] = Token.objects.values()
    assert caller.token not in str(stored)
    assert len(caller.token) - len(stored["token_key"]) > 40
    for known in (stored["digest"], stored["token_key"]):
        assert Caller.holding(known).fails("GET", "/me/") == (401, "authentication_failed")


def test_revoking_ends_one_token_and_only_its_owner_can(db):
    user = make.user()
    first, key = Caller(user), Token.objects.get().token_key
    second = Caller(user)

    revoke_token(make.user(), key)
    assert first.get("/me/") == {"username": user.username, "is_site_admin": False}
    revoke_token(user, key)
    assert first.fails("GET", "/me/") == (401, "authentication_failed")
    assert second.get("/me/")["username"] == user.username


def test_a_token_works_until_it_expires(db):
    user = make.user()
    fresh, old = (make_token(user, name="A", life=timedelta(days=days)) for days in (1, -1))
    assert Caller.holding(old).fails("GET", "/me/") == (401, "authentication_failed")
    assert Caller.holding(fresh).get("/me/")["username"] == user.username
