"""Changing a password, and resetting a forgotten one."""

from typing import Any, cast

from allauth.account import views
from allauth.account.adapter import get_adapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest
from django.shortcuts import render

from accounts.models import User


def reset_link(user: User) -> str:
    """It works until the password is changed or the person signs in, for at most three days."""
    key = f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}"
    return str(get_adapter().get_reset_password_from_key_url(key))


def change(request: HttpRequest) -> Any:
    if cast(User, request.user).has_usable_password():
        return views.password_change(request)
    return render(request, "account/no_password.html")


@login_not_required
def forgotten(request: HttpRequest) -> Any:
    if settings.SENDS_EMAIL:
        return views.password_reset(request)
    return render(request, "account/ask_an_admin.html")
