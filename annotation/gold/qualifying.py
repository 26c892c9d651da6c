"""A qualification: the same gold items for everyone, a score, and then the answers."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from accounts.refusal import Refusal
from annotation.annotations.models import Revision
from annotation.gold.models import GoldItem, Result
from annotation.gold.serving import usable_items
from annotation.projects.models import Annotator, Project
from annotation.rounds.eligibility import is_new_to
from annotation.rounds.leases import release
from annotation.rounds.models import Assignment, Purpose, Round


@dataclass(frozen=True)
class Answer:
    item: GoldItem
    # None where the chain was skipped.
    given: Revision | None

    @property
    def is_right(self) -> bool:
        given = self.given
        return given is not None and self.item.accepts(given.error_types, given.first_wrong_step)


def choose_qualification_items(project: Project, size: int | None) -> list[GoldItem]:
    """Its answers are shown afterwards, so none may be someone's work in a round still running."""
    running = project.rounds.exclude(state=Round.State.CLOSED)
    places = Assignment.objects.filter(chain=OuterRef("chain"), purpose=Purpose.DATA)
    items = usable_items().filter(~Exists(places.filter(round__in=running)), project=project)
    items = items.exclude(revision__annotation__round__in=running).order_by("pk")
    if not (chosen := list(items[:size])):
        raise Refusal(
            "A qualification needs gold items whose rounds are closed. Open an accepted "
            "annotation and choose “Make it gold”."
        )
    return chosen


def next_qualification_item(round: Round, annotator: Annotator) -> GoldItem | None:
    items = round.gold_items.filter(is_new_to(annotator), is_retired=False)
    return items.select_related("chain__question").order_by("pk").first()


def answers_of(round: Round, annotator: Annotator) -> list[Answer]:
    """A person's first judgement of each item that this qualification put before them."""
    firsts = Revision.objects.filter(
        number=1, annotation__round=round, annotation__annotator=annotator
    )
    given = {first.annotation.chain_id: first for first in firsts.select_related("annotation")}
    skipped = round.skips.filter(annotator=annotator).values("chain")
    was_asked = Q(chain__in=given) | Q(chain__in=skipped)
    items = round.gold_items.filter(was_asked, is_retired=False).order_by("pk")
    return [
        Answer(item, given.get(item.chain_id))
        for item in items.select_related("chain__question", "revision")
    ]


def grade(round: Round, annotator: Annotator) -> Result:
    """One who had met every item before cannot be scored, and waits for a lead to admit them."""
    answers = answers_of(round, annotator)
    right = sum(answer.is_right for answer in answers)
    has_passed = bool(answers) and 100 * right >= (round.pass_score or 0) * len(answers)
    result = Result(
        round=round, annotator=annotator, right=right, asked=len(answers), is_admitted=has_passed
    )
    # The person's own claim and the round's closing may both grade them, and agree.
    Result.objects.bulk_create(
        [result],
        update_conflicts=True,
        unique_fields=["round", "annotator"],
        update_fields=["right", "asked"],
    )
    return result


def grade_finished(round: Round) -> None:
    """Grade those who answered the last item and left before they were given their result."""
    begun = Annotator.objects.filter(pk__in=round.annotations.values("annotator"))
    for annotator in begun.exclude(results__round=round):
        if next_qualification_item(round, annotator) is None:
            grade(round, annotator)


@transaction.atomic
def set_admitted(result: Result, *, is_admitted: bool) -> None:
    """A lead overrules the score."""
    result.is_admitted = is_admitted
    result.save(update_fields=["is_admitted"])
    if not is_admitted:
        release(result.annotator.assignments.filter(round__qualification=result.round))
