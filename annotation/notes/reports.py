"""The report that each annotator of a pilot gets, drafted for a lead to edit and send."""

from collections.abc import Iterator

from django.db import transaction

from annotation.annotations.checks import CHECKS
from annotation.annotations.content import NO_ERROR
from annotation.notes.models import Note
from annotation.quality.counts import count_annotations
from annotation.quality.figures import Figures, renew_figures
from annotation.quality.records import Record
from annotation.review.models import Review, Verdict
from annotation.rounds.models import Round
from annotation.templatetags.wording import minutes, percent, type_in
from annotation.text.counts import counted

EXAMPLES = 3
# A gap in a type's share that is worth a remark.
NOTABLE = 0.15


@transaction.atomic
def draft_reports(round: Round) -> list[Note]:
    figures = renew_figures(round)
    reachable = round.project.annotators.filter(user__memberships__project=round.project).in_bulk()
    return [
        round.notes.create(
            project=round.project,
            annotator=reachable[record.annotator],
            text="\n\n".join(_paragraphs(round, record, figures)),
            is_draft=True,
        )
        for record in figures.records
        if record.annotator in reachable and record.done
    ]


def _paragraphs(round: Round, record: Record, team: Figures) -> Iterator[str]:
    yield f"Thank you for your work in {round}."
    yield _listed("Your figures:", list(_figures(record, team)))
    if habits := list(_habits(round, record, team)):
        yield _listed("Where you differ from the team:", habits)

    reviews = Review.objects.filter(
        revision__annotation__round=round, revision__annotation__annotator=record.annotator
    ).select_related("revision__annotation__chain__question")
    if good := reviews.filter(verdict=Verdict.ACCEPTED, revision__number=1, revision__flags=[])[:1]:
        yield _listed("Well done:", list(map(_review_line, good)))
    if lessons := _lessons(round, record, list(reviews.exclude(verdict=Verdict.ACCEPTED))):
        yield _listed("To look at again:", lessons)


def _figures(record: Record, team: Figures) -> Iterator[str]:
    yield f"You annotated {counted(record.done, 'chain')} and skipped {record.skipped}."
    if record.median_ms:
        yield f"Your median time was {minutes(record.median_ms)}; the team's was {minutes(team.median_ms)}."
    if record.accepted.whole:
        yield f"Of those reviewed, {record.accepted} were accepted as they were."
    # With fewer, the score would all but name the chain.
    if record.gold.whole >= EXAMPLES:
        yield f"You agreed with {record.gold} gold items."
    yield f"{record.flagged} failed a check."


def _habits(round: Round, record: Record, team: Figures) -> Iterator[str]:
    project = round.project
    own = count_annotations(project, round.annotations.filter(annotator=record.annotator))
    for key in [NO_ERROR, *project.types]:
        mine, theirs = own.error_types[key].value, team.counts.error_types[key].value
        if mine is not None and theirs is not None and abs(mine - theirs) >= NOTABLE:
            name = type_in(key, project).name
            yield f"You chose “{name}” for {percent(mine)} of chains; the team for {percent(theirs)}."


def _lessons(round: Round, record: Record, faulted: list[Review]) -> list[str]:
    flagged = (
        round.annotations.filter(annotator=record.annotator)
        .exclude(flags=[])
        .exclude(pk__in=[review.revision.annotation_id for review in faulted])
        .select_related("chain__question")
    )
    return [
        *map(_review_line, faulted[:EXAMPLES]),
        *(
            f"“{each.chain.question.text}” {'. '.join(CHECKS[f].name for f in each.flags)}."
            for each in flagged.order_by("pk")[:EXAMPLES]
        ),
    ][:EXAMPLES]


def _review_line(review: Review) -> str:
    question = review.revision.annotation.chain.question
    return f"“{question.text}” {review.get_verdict_display()}. {review.comment}".strip()


def _listed(heading: str, lines: list[str]) -> str:
    return "\n• ".join([heading, *lines])
