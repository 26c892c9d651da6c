from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.forms.utils import pretty_name

from accounts.models import User
from accounts.refusal import Refusal


class NewAccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "email"]
        labels = {"email": "E-mail"}
        help_texts = {"username": "", "email": "Optional."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].help_text = ""
        self.fields["password2"].label = "Password again"


@contextmanager
def refusal_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a refusal above the form, which keeps what was typed."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """For an action that has no page of its own on which to show what is wrong."""
    if not form.is_valid():
        raise Refusal(" ".join(str(errors[0]) for errors in form.errors.values()))
    return form.cleaned_data


@contextmanager
def refusing_invalid() -> Iterator[None]:
    """Turn a model's own complaint about a field into a refusal."""
    try:
        yield
    except forms.ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refusal(f"{pretty_name(field)}: {messages[0]}") from None
