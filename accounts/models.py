from django.contrib.auth.models import AbstractUser
from django.db import models
from knox.models import AbstractAuthToken


class User(AbstractUser):
    """An account. A superuser is what the pages call a site admin."""

    is_anonymised = models.BooleanField(default=False)


class SetupLink(models.Model):
    """The one-time link at which the first admin sets a password."""

    secret_hash = models.CharField(max_length=64, unique=True)


class Token(AbstractAuthToken):
    """A personal API token. Only its hash and its first characters are stored."""

    name = models.CharField(max_length=100)
