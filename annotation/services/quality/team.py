"""The row per annotator on a round's page."""

from dataclasses import dataclass

from django.db.models import Count, F, Q
from django.db.models.functions import Coalesce

from annotation.models.notes import Receipt
from annotation.models.projects import Annotator, Role
from annotation.models.rounds import Round
from annotation.rules.statistics.scorecards import Scorecard, Share, concerns


@dataclass(frozen=True)
class Row:
    annotator: Annotator
    scorecard: Scorecard
    concerns: dict[str, str]
    # Of all the notes that they have had in the project. A new reply makes one unread again.
    notes_read: Share
    is_member: bool


def team_rows(round: Round, scorecards: list[Scorecard]) -> list[Row]:
    """Whoever has worked in the round, and whoever in its team has yet to."""
    project = round.project
    members = set(project.members(Role.ANNOTATOR).values_list("pk", flat=True))
    named = set(round.team.values_list("pk", flat=True))
    by_annotator = {scorecard.annotator: scorecard for scorecard in scorecards}
    to_them = Q(note__annotator=None) | Q(note__annotator__user=F("user"))
    receipts = Receipt.objects.filter(to_them, note__project=project).values_list("user")
    thread = Coalesce("note__parent", "note")
    tallies = receipts.annotate(
        had=Count(thread, distinct=True),
        unread=Count(thread, filter=Q(read_at=None), distinct=True),
    )
    read = {user: Share(had - unread, had) for user, had, unread in tallies}

    rows = []
    for annotator in project.annotators.select_related("user").order_by("user__username", "pk"):
        is_member = annotator.user_id in members
        in_team = not annotator.hired_for_id and (round.is_for_everyone or annotator.pk in named)
        if annotator.pk in by_annotator or (is_member and in_team):
            scorecard = by_annotator.get(annotator.pk) or Scorecard(annotator.pk)
            notes_read = read.get(annotator.user_id, Share())
            rows.append(
                Row(annotator, scorecard, concerns(scorecard, scorecards), notes_read, is_member)
            )
    return rows
