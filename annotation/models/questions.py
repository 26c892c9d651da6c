from collections.abc import Collection

from django.db import connection, models
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from annotation.models.projects import Project


class Split(models.TextChoices):
    TRAIN = "train"
    TEST = "test"


class LabelledBy(models.TextChoices):
    PERSON = "person"
    MODEL = "model"


class QuestionQuerySet(models.QuerySet["Question"]):
    def active(self) -> "QuestionQuerySet":
        return self.filter(is_archived=False)

    def known_as(self, fingerprints: Collection[str]) -> "QuestionQuerySet":
        """Those that have one of these now, or had it before an edit, as in an older snapshot."""
        versions = QuestionVersion.objects.filter(fingerprint__in=fingerprints)
        edited = list(versions.values_list("question", flat=True))
        return self.filter(models.Q(fingerprint__in=fingerprints) | models.Q(pk__in=edited))

    def fingerprints(self) -> set[str]:
        """All that they have or once had."""
        pairs = self.values_list("fingerprint", "versions__fingerprint")
        return {fingerprint for pair in pairs for fingerprint in pair if fingerprint}


class Question(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="questions")
    external_id = models.TextField(blank=True, help_text="The id that its file gave it.")
    text = models.TextField()
    choices = models.JSONField(default=list)
    passages = models.JSONField(default=list, help_text="Each has a `title` and a `text`.")
    reference = models.TextField(blank=True)
    aliases = models.JSONField(default=list, help_text="Other wordings of the reference.")
    facts = models.JSONField(default=list)
    metadata = models.JSONField(default=dict)
    split = models.CharField(max_length=5, choices=Split, default=Split.TRAIN)
    labelled_by = models.CharField(max_length=6, choices=LabelledBy, default=LabelledBy.PERSON)
    fingerprint = models.CharField(max_length=32)
    # What it was in release 1.0.0, which dropped passages. Null for a later question.
    first_fingerprint = models.CharField(max_length=32, null=True)  # noqa: DJ001
    # Looser than the fingerprint, for finding leaks: its words, and those less its file's wrapper.
    wording_key = models.BigIntegerField(default=0)
    core_key = models.BigIntegerField(default=0)
    was_trained_on = models.BooleanField(default=False)
    is_archived = models.BooleanField(default=False)
    search_text = models.TextField(default="")

    objects = QuestionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "fingerprint"], name="question_once")
        ]
        indexes = [
            models.Index(
                fields=["project", "first_fingerprint"],
                condition=models.Q(first_fingerprint__isnull=False),
                name="question_first_fingerprint",
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.project.slug, self.pk])

    @property
    def edit_count(self) -> int:
        return self.versions.count() + self.reference_changes.count()


class QuestionVersion(models.Model):
    """A question as it stood until a lead edited it. Work from before then saw this wording."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="versions")
    text = models.TextField()
    choices = models.JSONField(default=list)
    passages = models.JSONField(default=list)
    fingerprint = models.CharField(max_length=32, db_index=True)
    reason = models.TextField(blank=True)
    lead = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    replaced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["replaced_at", "pk"]


class Chain(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="chains")
    question = models.ForeignKey(Question, models.CASCADE, related_name="chains")
    model = models.TextField(blank=True)
    text = models.TextField(blank=True, help_text="As the model wrote it.")
    answer = models.TextField(blank=True)
    steps = models.JSONField(default=list)
    thinking_steps = models.PositiveIntegerField(
        default=0, help_text="How many of the first steps are thinking. The rest are the reply."
    )
    is_cut_off = models.BooleanField(default=False, help_text="The model reached the token limit.")
    is_parsed = models.BooleanField(help_text="It has an answer and at least one step.")
    is_archived = models.BooleanField(default=False, help_text="By itself, or with its question.")
    is_archived_alone = models.BooleanField(
        default=False, help_text="It stays archived when its question is restored."
    )
    prompt = models.TextField(blank=True)
    settings = models.JSONField(default=dict)
    from_first_release = models.BooleanField(
        default=False, help_text="Release 1.0.0 stored it, and may have reworded its steps."
    )
    fingerprint = models.CharField(max_length=32)
    search_text = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question", "fingerprint"], name="chain_once")
        ]
        # A covering index for the chain list's filters, which avoids reading the long rows.
        indexes = [
            models.Index(
                fields=["project", "model", "is_parsed", "question", "is_archived"],
                name="chain_filters",
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("chain", args=[self.project.slug, self.pk])


def model_names(project: Project) -> list[str]:
    """The models of its chains. This hops through an index that DISTINCT would read whole."""
    chains = Chain._meta.db_table
    following = f"SELECT MIN(model) FROM {chains} WHERE project_id = %s AND model > name"
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE names (name) AS (SELECT CAST('' AS text) "
            f"UNION ALL SELECT ({following}) FROM names WHERE name IS NOT NULL) "
            "SELECT name FROM names WHERE name != ''",
            [project.pk],
        )
        return sorted(name for (name,) in cursor.fetchall())


class Score(models.Model):
    """A trained model's error probability for a chain. Annotators never see it."""

    chain = models.OneToOneField(Chain, models.CASCADE, primary_key=True, related_name="score")
    model = models.CharField(max_length=100)
    probability = models.FloatField(help_text="That the chain has an error, by the model.")
