from functools import cached_property
from secrets import token_hex

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from annotation.models.fields import KeysField
from annotation.models.sql import Statement
from annotation.rules.answers.kinds import AnswerKind
from annotation.rules.content import NO_ERROR
from annotation.rules.text.splitter import StepUnit

ANSWER_KINDS = {
    AnswerKind.YES_NO.value: "Yes or no",
    AnswerKind.CHOICE.value: "One of several choices",
    AnswerKind.NUMBER.value: "A number",
    AnswerKind.TEXT.value: "Short text",
    AnswerKind.MATH.value: "Maths",
}
STEP_UNITS = {
    StepUnit.AUTO.value: "Automatic",
    StepUnit.PARAGRAPH.value: "Paragraph",
    StepUnit.SENTENCE.value: "Sentence",
}

# The stylesheet keeps the one after these for "no error".
COLOURS = 8


class Role(models.TextChoices):
    ANNOTATOR = "annotator", "Annotator"
    LEAD = "lead", "Lead"
    ML = "ml", "ML staff"


ANNOTATORS, LEADS, ML = {Role.ANNOTATOR}, {Role.LEAD}, {Role.ML}
STAFF, EVERYONE = LEADS | ML, set(Role)


class Project(models.Model):
    FEEDBACK = ("subquestions", "errors", "descriptions", "correction")

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    answer_kind = models.CharField("kind of answer", max_length=10, choices=ANSWER_KINDS)
    wants_subquestions = models.BooleanField("require subquestions", default=True)
    wants_errors = models.BooleanField("require errors", default=True)
    wants_descriptions = models.BooleanField("require descriptions", default=True)
    wants_correction = models.BooleanField("require a correction", default=True)
    reveals_reference = models.BooleanField(
        "show the reference after a submit that disagrees with it", default=True
    )
    step_unit = models.CharField(
        "split chains by",
        max_length=9,
        choices=STEP_UNITS,
        default=StepUnit.AUTO.value,
        help_text="Automatic splits by the model's own numbering, a long chain by paragraph and "
        "short prose by sentence. Chains that are stored already keep their steps.",
    )
    continuation_model = models.TextField(
        blank=True, help_text="The model that annotators may ask to go on, if any."
    )
    # Holds at least the events that its webhooks want, so that a write need not ask for them.
    webhook_events = KeysField()
    is_deleted = models.BooleanField(default=False, help_text="A job has yet to clear its rows.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.slug])

    @property
    def kind(self) -> AnswerKind:
        return AnswerKind(self.answer_kind)

    @property
    def unit(self) -> StepUnit:
        return StepUnit(self.step_unit)

    @property
    def feedback(self) -> list[str]:
        """The parts of an annotation that it asks for."""
        return [part for part in self.FEEDBACK if getattr(self, f"wants_{part}")]

    @property
    def wants_errors_alone(self) -> bool:
        return self.feedback == ["errors"]

    @cached_property
    def types(self) -> dict[str, "ErrorType"]:
        """The error types by key, retired ones included."""
        return {error_type.key: error_type for (error_type,) in _TYPES.rows(project=self.pk)}

    def error_type(self, key: str) -> "ErrorType":
        """The type with this key. "No error" is shown like one, though it has no row."""
        if key == NO_ERROR:
            return ErrorType(key=key, name="No error", colour=COLOURS)
        return self.types[key]

    def lock(self) -> None:
        """Lock the project's row until the transaction ends."""
        Project.objects.select_for_update(no_key=True).get(pk=self.pk)

    def members(self, role: Role) -> models.QuerySet[User]:
        return User.objects.filter(pk__in=self.memberships.filter(roles__has=role).values("user"))


class ErrorType(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="error_types")
    key = models.SlugField(help_text="What annotations and files store. It never changes.")
    name = models.CharField(max_length=50)
    definition = models.TextField()
    example = models.TextField(blank=True)
    shortcut = models.CharField(max_length=1, blank=True)
    colour = models.PositiveSmallIntegerField(help_text="A place in the stylesheet's palette.")
    is_retired = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="error_type_once")]

    def __str__(self) -> str:
        return self.name


_TYPES = Statement(
    "SELECT errortype.* FROM annotation_errortype errortype WHERE project_id = %(project)s "
    "ORDER BY id",
    ErrorType,
)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    roles = KeysField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_once")]


def new_pseudonym() -> str:
    return f"annotator-{token_hex(3)}"


class Annotator(models.Model):
    """The author of annotations. Outlives a membership, and has no account if imported."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotators")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="annotators")
    pseudonym = models.CharField(max_length=200, default=new_pseudonym)
    guidelines_read = models.PositiveIntegerField(default=0, help_text="A version's number.")
    # Not read from `CrowdWorker`, so that a submit needs no query to know that there is none.
    hired_for = models.ForeignKey(
        "Round",
        models.RESTRICT,
        null=True,
        related_name="+",
        help_text="The one round of a crowd worker. Null for everyone else.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "pseudonym"], name="pseudonym_once"),
            models.UniqueConstraint(fields=["project", "user"], name="annotator_once"),
        ]

    def __str__(self) -> str:
        return self.user.username if self.user else self.pseudonym


class Invitation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    secret_hash = models.CharField(max_length=64, unique=True)
    roles = KeysField()
    label = models.CharField(max_length=100, blank=True)
    # Null if a command made it.
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations_made")
    expires_at = models.DateTimeField()
