from datetime import timedelta
from secrets import choice, token_urlsafe
from urllib.parse import quote

from django.conf import settings
from django.core.validators import RegexValidator, URLValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from annotation.models.projects import Annotator
from annotation.models.rounds import Round, between

PROLIFIC_PARAMETER = "PROLIFIC_PID"
PROLIFIC_RETURN_URL = "https://app.prolific.com/submissions/complete?cc={code}"
# Someone who has been silent for this long may lose their place to a newcomer.
PLACE_KEPT_FOR = timedelta(hours=1)

_is_one_word = RegexValidator(r"\A[A-Za-z0-9_-]+\Z", "Use letters, digits, _ and - only.")


def new_key() -> str:
    return token_urlsafe(16)


def new_code() -> str:
    """Without the characters that are easily mistaken for each other."""
    return "".join(choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(8))


class Status(models.TextChoices):
    WORKING = "working"
    # Silent for so long that their place is no longer kept. They may yet come back.
    AWAY = "away"
    COMPLETED = "completed"
    # The round had no more chains for them.
    ENDED_EARLY = "ended_early", "Ended early"
    # They came back, and the places were taken.
    TIMED_OUT = "timed_out", "Timed out"
    SCREENED_OUT = "screened_out", "Screened out"
    # By a lead or a site admin.
    STOPPED = "stopped"


UNFINISHED = [Status.WORKING, Status.AWAY]
HOLDING_A_PLACE = [Status.WORKING, Status.COMPLETED, Status.ENDED_EARLY]


class Crowd(models.Model):
    """The link at which a platform's workers join a round, and the terms on which they do."""

    round = models.OneToOneField(Round, models.CASCADE, related_name="crowd")
    key = models.CharField(max_length=22, unique=True, default=new_key)
    is_open = models.BooleanField(default=True, help_text="Whether new workers may start.")
    max_workers = models.PositiveIntegerField(
        validators=between(1, 100_000),
        help_text="Those who are screened out or go away do not count.",
    )
    chains_per_worker = models.PositiveSmallIntegerField(
        validators=between(1, 10_000),
        help_text="Gold items count. Skips and the qualification do not.",
    )
    id_parameter = models.CharField(
        "parameter with the worker’s id",
        max_length=50,
        default=PROLIFIC_PARAMETER,
        validators=[_is_one_word],
        help_text="Its name in the link that the platform opens.",
    )
    completion_code = models.CharField(
        max_length=64,
        default=new_code,
        validators=[_is_one_word],
        help_text="For a worker who has done all their chains.",
    )
    screen_out_code = models.CharField(
        "screen-out code",
        max_length=64,
        default=new_code,
        validators=[_is_one_word],
        help_text="For a worker who fails the qualification, or whom a lead stops.",
    )
    partial_code = models.CharField(
        max_length=64,
        default=new_code,
        validators=[_is_one_word],
        help_text="For a worker who cannot finish, as when the round runs out of chains.",
    )
    return_url = models.CharField(
        "return URL",
        max_length=500,
        blank=True,
        default=PROLIFIC_RETURN_URL,
        validators=[URLValidator(["http", "https"])],
        help_text="The way back to the platform, with {code} and {id} filled in. If it is empty, "
        "workers copy their code.",
    )

    def get_absolute_url(self) -> str:
        return reverse("crowd", args=[self.round.project.slug, self.round_id])

    @property
    def path(self) -> str:
        return reverse("crowd_link", args=[self.key])

    @property
    def link(self) -> str:
        """What a lead pastes into the platform. Others than Prolific add the id themselves."""
        is_prolific = self.id_parameter == PROLIFIC_PARAMETER
        query = "?PROLIFIC_PID={{%PROLIFIC_PID%}}" if is_prolific else ""
        return f"{settings.SITE_URL}{self.path}{query}"

    def code_for(self, status: str) -> str:
        """Empty for a worker who has not ended."""
        match status:
            case Status.COMPLETED:
                return self.completion_code
            case Status.ENDED_EARLY | Status.TIMED_OUT:
                return self.partial_code
            case Status.SCREENED_OUT | Status.STOPPED:
                return self.screen_out_code
        return ""


class CrowdWorker(models.Model):
    """One person's part in one crowd. In a later crowd of the project they keep their annotator."""

    crowd = models.ForeignKey(Crowd, models.CASCADE, related_name="workers")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="crowd_workers")
    platform_id = models.CharField(max_length=100, blank=True, help_text="Empty once anonymised.")
    quota = models.PositiveSmallIntegerField(help_text="The chains that they were hired for.")
    status = models.CharField(max_length=12, choices=Status, default=Status.WORKING)
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now, help_text="Until they ended.")
    secret_hash = models.CharField(max_length=64, db_index=True, help_text="Of their cookie.")
    resume_hash = models.CharField(max_length=64, blank=True, db_index=True)
    resume_made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    resume_expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["crowd", "annotator"], name="hired_once"),
            models.UniqueConstraint(
                fields=["crowd", "platform_id"],
                condition=~models.Q(platform_id=""),
                name="platform_id_once",
            ),
        ]

    def __str__(self) -> str:
        return str(self.annotator)

    @property
    def has_ended(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def code(self) -> str:
        return self.crowd.code_for(self.status)

    @property
    def return_url(self) -> str:
        url = self.crowd.return_url
        # With no code to tell one ending from another, it would credit anyone with the whole study.
        if not self.code or ("{code}" not in url and self.status != Status.COMPLETED):
            return ""
        return url.replace("{code}", self.code).replace("{id}", quote(self.platform_id))
