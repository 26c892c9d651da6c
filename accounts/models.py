from django.contrib.auth.models import AbstractUser
from django.db import models
from knox.models import AbstractAuthToken


class User(AbstractUser):
    """An account. A superuser is what the pages call a site admin."""

    is_anonymised = models.BooleanField(default=False)
    is_crowd_worker = models.BooleanField(
        default=False, help_text="It never signs in. A cookie opens one project's pages to it."
    )
    # Not on `ProviderCheck`, so that a request needs no query to know that no check is due.
    provider_check_at = models.DateTimeField(
        null=True, editable=False, help_text="Null unless linked to single sign-on."
    )


class ProviderCheck(models.Model):
    """What the provider of single sign-on last said about a linked account."""

    user = models.OneToOneField(User, models.CASCADE, related_name="provider_check")
    encrypted_refresh_token = models.TextField(blank=True)
    confirmed_at = models.DateTimeField()
    is_refused = models.BooleanField(default=False)
    unanswered_since = models.DateTimeField(null=True)


class ResetLink(models.Model):
    """A site admin's link to reset someone's password. It works only while it has this row."""

    user = models.ForeignKey(User, models.CASCADE, related_name="reset_links")
    made_by = models.ForeignKey(User, models.CASCADE, related_name="reset_links_made")
    secret_hash = models.CharField(max_length=64, db_index=True)
    expires_at = models.DateTimeField()


class SetupLink(models.Model):
    """The one-time link at which the first admin sets a password."""

    secret_hash = models.CharField(max_length=64, unique=True)


class Token(AbstractAuthToken):
    """A personal API token. Only its hash and its first characters are stored."""

    name = models.CharField(max_length=100)
