from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.models.projects import Annotator, Project
from annotation.models.questions import Chain
from annotation.models.suggestions import Suggester, Suggestion

# A percentage.
UNASSISTED_SHARE = 20


def between(least: int, most: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class Purpose(models.TextChoices):
    """Why a chain was served to an annotator."""

    DATA = "data"
    GOLD = "gold"
    QUALIFICATION = "qualification"


class Round(models.Model):
    class Kind(models.TextChoices):
        QUALIFICATION = "qualification"
        PILOT = "pilot"
        BATCH = "batch"

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    name = models.CharField(max_length=100, blank=True)
    kind = models.CharField(max_length=13, choices=Kind, default=Kind.BATCH)
    state = models.CharField(max_length=6, choices=State, default=State.DRAFT)
    team = models.ManyToManyField(Annotator, related_name="rounds")
    is_for_everyone = models.BooleanField(default=True, help_text="Whatever `team` says.")
    annotators_per_chain = models.PositiveSmallIntegerField(default=1, validators=between(1, 50))
    overlap = models.PositiveSmallIntegerField(
        default=100,
        validators=between(1, 100),
        help_text="The percentage of chains that get that many. The rest get one.",
    )
    takes_new_chains = models.BooleanField(default=False)
    guidelines_version = models.PositiveIntegerField(default=1)
    gold_every = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=between(2, 1000), help_text="One chain in so many."
    )
    pass_score = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=between(0, 100), help_text="A percentage."
    )
    qualification = models.ForeignKey(
        "self",
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="+",
        help_text="It must be passed first.",
    )
    suggester = models.ForeignKey(
        Suggester,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="rounds",
        help_text="Null while suggestions are off.",
    )
    unassisted_share = models.PositiveSmallIntegerField(
        default=UNASSISTED_SHARE,
        validators=between(0, 100),
        help_text="The percentage of assignments that are served without suggestions.",
    )
    # Kept here so that no page has to count a large round's assignments.
    chain_count = models.PositiveIntegerField(default=0)
    place_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("round", args=[self.project.slug, self.pk])

    @property
    def is_qualification(self) -> bool:
        return self.kind == self.Kind.QUALIFICATION


class Assignment(models.Model):
    round = models.ForeignKey(Round, models.CASCADE, related_name="assignments")
    chain = models.ForeignKey(Chain, models.CASCADE, related_name="assignments", db_index=False)
    purpose = models.CharField(max_length=13, choices=Purpose, default=Purpose.DATA)
    position = models.PositiveIntegerField(default=0, help_text="Lower ones are served first.")
    annotator = models.ForeignKey(
        Annotator, models.RESTRICT, null=True, related_name="assignments", db_index=False
    )
    leased_until = models.DateTimeField(null=True, help_text="Null until it is first leased.")
    is_reserved = models.BooleanField(
        default=False, help_text="Leased ahead, to follow the chain that its annotator has in hand."
    )
    is_done = models.BooleanField(default=False)
    turn = models.PositiveIntegerField(
        default=0, help_text="Once done: 1 for its annotator's first in the round, and so on."
    )
    # Not stored. `claim` chooses it with the chain, and the draft keeps it.
    suggestion: Suggestion | None = None

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chain", "annotator"], name="assign_once")]
        indexes = [
            models.Index(
                fields=["round", "position"], condition=Q(is_done=False), name="open_places"
            ),
            models.Index(
                fields=["round", "position"],
                condition=Q(is_done=False, leased_until__isnull=False),
                name="leased_places",
            ),
            # Without this, SQLite scans the whole round to find one chain's assignments.
            models.Index(fields=["chain", "round", "purpose"], name="chain_places"),
            models.Index(fields=["annotator", "round", "position"], name="own_places"),
            models.Index(fields=["annotator", "round", "turn"], name="own_turns"),
        ]


class Skip(models.Model):
    class Reason(models.TextChoices):
        UNCLEAR_QUESTION = "unclear_question", "The question is unclear"
        UNREADABLE_CHAIN = "unreadable_chain", "The chain is unreadable"
        DONT_KNOW = "dont_know", "I don't know"

    round = models.ForeignKey(Round, models.CASCADE, related_name="skips")
    chain = models.ForeignKey(Chain, models.CASCADE, related_name="skips")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="skips")
    purpose = models.CharField(max_length=13, choices=Purpose, default=Purpose.DATA)
    reason = models.CharField(max_length=16, choices=Reason)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chain", "annotator"], name="skip_once")]
