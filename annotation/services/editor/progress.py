"""The figures at the top of the editor."""

from typing import NamedTuple

from annotation.models.editor import Draft
from annotation.models.sql import Statement
from annotation.services.assignments import own_share
from annotation.services.rounds.quota import progress_of

_FIGURES = Statement("""
    SELECT
        (SELECT COALESCE(MAX(turn), 0) FROM annotation_assignment
         WHERE annotator_id = %(annotator)s AND round_id = %(round)s),
        (SELECT COUNT(*) FROM annotation_membership
         JOIN annotation_annotator member USING (project_id, user_id)
         WHERE project_id = %(project)s AND roles LIKE '%%,annotator,%%'
           AND CASE WHEN %(is_for_everyone)s THEN hired_for_id IS NULL ELSE member.id IN (
             SELECT annotator_id FROM annotation_round_team WHERE round_id = %(round)s
           ) END),
        EXISTS (SELECT 1 FROM annotation_receipt WHERE user_id = %(user)s AND read_at IS NULL)
""")


class Progress(NamedTuple):
    # The person's chains in the draft's round.
    done: int
    share: int
    # Unread ones, in any project.
    has_notes: bool


def progress_in_round(draft: Draft) -> Progress:
    round, annotator = draft.round, draft.annotator
    done, team_size, has_notes = _FIGURES.first(
        project=round.project_id,
        round=round.pk,
        is_for_everyone=round.is_for_everyone,
        annotator=annotator.pk,
        user=annotator.user_id,
    )
    # Someone quicker than the team does more than an even share.
    share = max(own_share(round, team_size), done + (draft.annotation_id is None))
    if annotator.hired_for_id == round.pk:
        done, share = progress_of(annotator)
    return Progress(done, share, bool(has_notes))
