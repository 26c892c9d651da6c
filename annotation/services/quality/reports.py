"""The report that each annotator of a pilot gets, drafted for a lead to edit and send.

It counts answers to gold items like any other work, since a gap would show which they are.
"""

from collections.abc import Iterator

from django.db import transaction

from annotation.models.annotations import COUNTING, Annotation
from annotation.models.notes import Note
from annotation.models.review import Review, Verdict
from annotation.models.rounds import Round
from annotation.rules.checks import REFERENCE_CHECKS, flag_name
from annotation.rules.content import NO_ERROR
from annotation.rules.statistics.scorecards import Scorecard, Share
from annotation.rules.wording import counted, minutes, percent
from annotation.services.notes import with_an_inbox
from annotation.services.quality.metrics import RoundMetrics, refresh_metrics

EXAMPLES = 3
# With fewer gold items, a score would reveal which chains are gold.
FEWEST_GOLD = 3
# A gap in a type's share that is worth a remark.
NOTABLE = 0.15

# Each of a person's annotations, with the flags that they may know of.
Flags = dict[Annotation, list[str]]


@transaction.atomic
def draft_reports(round: Round) -> list[Note]:
    """Draft a report for each member with work in the round, replacing any unsent draft.

    A lead's edits are stored only by sending, so a draft holds nothing but older metrics.
    """
    round.refresh_from_db(
        fields=["state"], from_queryset=Round.objects.select_for_update(no_key=True)
    )
    metrics = refresh_metrics(round)
    # A crowd has left by the time that a round is reviewed.
    reachable = with_an_inbox(round.project).filter(hired_for=None).in_bulk()
    reports = []
    for scorecard in metrics.scorecards:
        if scorecard.annotator in reachable and scorecard.done:
            report, _ = round.notes.update_or_create(
                project=round.project,
                annotator=reachable[scorecard.annotator],
                is_draft=True,
                defaults={"text": "\n\n".join(_paragraphs(round, scorecard, metrics))},
            )
            reports.append(report)
    return reports


def _paragraphs(round: Round, scorecard: Scorecard, team: RoundMetrics) -> Iterator[str]:
    own = round.annotations.filter(annotator=scorecard.annotator)
    hidden = frozenset() if round.project.reveals_reference else REFERENCE_CHECKS
    flags = {
        annotation: [flag for flag in annotation.flags if flag not in hidden]
        for annotation in own.select_related("chain__question").order_by("pk")
    }
    reviews = list(
        Review.objects.filter(revision__annotation__in=own)
        .select_related("revision__annotation__chain__question")
        .order_by("pk")
    )

    yield f"Thank you for your work in {round}."
    yield _listed("Your metrics:", list(_metrics(scorecard, team, flags)))
    # In a small team, the team's shares would reveal a colleague's work.
    if round.state == Round.State.CLOSED and (habits := list(_habits(round, team, flags))):
        yield _listed("Where you differ from the team:", habits)

    faults = [review for review in reviews if review.verdict != Verdict.ACCEPTED]
    faulted = {review.revision.annotation for review in faults}
    flagged = [each for each in flags if flags[each] and each not in faulted]
    wanting = faulted.union(flagged)
    if good := [review for review in reviews if review.revision.annotation not in wanting]:
        yield _listed("Well done:", [_review_line(good[0])])
    lessons = [*map(_review_line, faults), *(_flag_line(each, flags[each]) for each in flagged)]
    if lessons:
        yield _listed("To look at again:", lessons[:EXAMPLES])


def _metrics(scorecard: Scorecard, team: RoundMetrics, flags: Flags) -> Iterator[str]:
    yield f"You annotated {counted(scorecard.done, 'chain')} and skipped {scorecard.skipped}."
    if scorecard.median_ms:
        own, theirs = minutes(scorecard.median_ms), minutes(team.median_ms)
        yield f"Your median time was {own}; the team's was {theirs}."
    if scorecard.accepted.whole:
        yield f"Of those reviewed, {scorecard.accepted} were accepted as they were."
    if scorecard.gold.whole >= FEWEST_GOLD:
        yield f"You agreed with {scorecard.gold} gold items."
    yield f"{Share.of(flags.values())} failed a check."


def _habits(round: Round, team: RoundMetrics, flags: Flags) -> Iterator[str]:
    marked = [each.error_types or [NO_ERROR] for each in flags if each.state in COUNTING]
    for key, share in team.counts.error_types.items():
        own, theirs = Share.of(key in types for types in marked).value, share.value
        if own is not None and theirs is not None and abs(own - theirs) >= NOTABLE:
            chosen = f"“{round.project.error_type(key)}” for {percent(own)} of chains"
            yield f"You chose {chosen}; the team for {percent(theirs)}."


def _review_line(review: Review) -> str:
    question = review.revision.annotation.chain.question
    return f"“{question.text}” {review.get_verdict_display()}. {review.comment}".strip()


def _flag_line(annotation: Annotation, flags: list[str]) -> str:
    return f"“{annotation.chain.question.text}” {'. '.join(map(flag_name, flags))}."


def _listed(heading: str, lines: list[str]) -> str:
    return "\n• ".join([heading, *lines])
