"""Gold items: making them, mixing them into rounds, and choosing those of a qualification."""

import math
from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac

from accounts.models import User
from annotation.models.annotations import Annotation, Revision, State
from annotation.models.expressions import subquery_count
from annotation.models.gold import GoldItem
from annotation.models.projects import Annotator, Project
from annotation.models.questions import Chain
from annotation.models.review import StatusChange
from annotation.models.rounds import Assignment, Purpose, Round
from annotation.rules.content import NO_ERROR
from annotation.services.annotations.writes import lock_questions
from annotation.services.assignments import is_new_to, release, team_of, who_has_met
from annotation.services.guidelines import is_shown
from annotation.services.log import Kind, record
from annotation.services.qualifications import leave_where_missed, regrade
from refusals import Refusal

Change = StatusChange.Kind
_VERBS = {Change.GOLD_MADE: "Made", Change.GOLD_CHANGED: "Changed", Change.GOLD_RETIRED: "Retired"}


@transaction.atomic
def make_gold(
    annotation: Annotation,
    *,
    types: Collection[str] = (),
    steps: Collection[int] = (),
    by: User | None = None,
) -> GoldItem:
    """The annotation's types and `types` pass. With no `steps`, any first wrong step passes."""
    lock_questions([annotation.chain.question_id])
    annotation.refresh_from_db()
    if annotation.state != State.ACCEPTED:
        raise Refusal("Only an accepted annotation can become a gold item.")
    if Chain.objects.filter(is_shown(OuterRef("pk")), pk=annotation.chain_id).exists():
        raise Refusal("The team has been shown work on this chain, so it cannot be a gold item.")
    if Chain.objects.filter(pk=annotation.chain_id, is_archived=True).exists():
        raise Refusal("This chain is archived. Restore it before you make it a gold item.")
    _check_stays_private(annotation)
    if unknown := set(types) - {NO_ERROR, *annotation.project.types}:
        raise Refusal(f"This project has no error type “{min(unknown)}”.")
    if unknown_steps := set(steps) - set(range(len(annotation.chain.steps) + 1)):
        raise Refusal(f"The chain has no step {min(unknown_steps)}.")
    revision = annotation.revisions.get(is_latest=True)
    if steps and revision.error_types:
        if revision.first_wrong_step is None:
            raise Refusal("This annotation names no step, so it would fail. Leave the steps empty.")
        steps = [*steps, revision.first_wrong_step]
    passing = {
        "revision": revision,
        "acceptable_types": sorted({*types, *(revision.error_types or [NO_ERROR])}),
        "acceptable_steps": sorted(set(steps)),
    }
    before = GoldItem.objects.filter(chain=annotation.chain).first()
    if before and before.is_retired:
        leave_where_missed(before)
        before = None
    if before and all(getattr(before, field) == value for field, value in passing.items()):
        return before
    if before and before.revision != revision:
        _log(before, Change.GOLD_RETIRED, "Another annotation of the chain replaced it.", by)
    item, _ = GoldItem.objects.update_or_create(
        chain=annotation.chain,
        defaults={"project": annotation.project, "is_retired": False, **passing},
    )
    is_edit = before is not None and before.revision == revision
    _log(item, Change.GOLD_CHANGED if is_edit else Change.GOLD_MADE, _what_passes(item), by)
    regrade(item)
    return item


def mark_retired(item: GoldItem, *, why: str, by: User | None) -> None:
    """Stop serving and scoring it. `review.retirement` calls this, and tells the leads."""
    item.is_retired = True
    item.save(update_fields=["is_retired"])
    release(Assignment.objects.filter(chain=item.chain_id, purpose=Purpose.GOLD, is_reserved=True))
    _log(item, Change.GOLD_RETIRED, why, by)
    regrade(item)


def _log(item: GoldItem, kind: Change, detail: str, by: User | None) -> None:
    item.revision.annotation.status_changes.create(kind=kind, detail=detail, lead=by)
    text = f"{_VERBS[kind]} the gold item of chain {item.chain_id}. {detail}".strip()
    record(item.project, Kind.CHANGE, text, by=by)


def _what_passes(item: GoldItem) -> str:
    types = ", ".join(item.project.error_type(key).name for key in item.acceptable_types)
    steps = " or ".join(f"step {n}" if n else "the answer" for n in item.acceptable_steps)
    return f"What passes: {types}, from {steps}." if steps else f"What passes: {types}."


def _check_stays_private(annotation: Annotation) -> None:
    """A qualification reveals its gold annotations, so they must not be in a running round."""
    round = annotation.round
    if round is None or round.state == Round.State.CLOSED:
        return
    if showing := Round.objects.filter(gold_items__chain=annotation.chain).first():
        raise Refusal(
            f"{showing} shows this chain's gold item to those who took it. This annotation can "
            f"replace it once {round} is closed."
        )


def gold_is_due(round: Round, annotator: Annotator, *, done: int) -> bool:
    """One chain in each block of `gold_every` is gold, at a position that nobody can predict."""
    if not round.gold_every:
        return False
    run, position = divmod(done, round.gold_every)
    secret = salted_hmac("gold", f"{round.pk} {annotator.pk} {run}", algorithm="sha256")
    return position == int(secret.hexdigest(), 16) % round.gold_every


def usable_items() -> QuerySet[GoldItem]:
    return GoldItem.objects.filter(
        ~is_shown(OuterRef("chain")), is_retired=False, chain__is_archived=False
    )


def mixable_items(project_id: int) -> QuerySet[GoldItem]:
    """Leave out the chains that a round or a qualification may still assign."""
    unfinished = Round.objects.exclude(state=Round.State.CLOSED)
    awaited = Assignment.objects.filter(
        chain=OuterRef("chain"), round__in=unfinished, is_done=False, purpose=Purpose.DATA
    )
    # Counted per item: for NOT EXISTS, PostgreSQL may scan all the project's assignments.
    items = usable_items().alias(awaited=subquery_count(awaited))
    return items.filter(
        ~Exists(unfinished.filter(gold_items=OuterRef("pk"))), awaited=0, project=project_id
    )


def gold_for(annotator: Annotator) -> QuerySet[GoldItem]:
    return mixable_items(annotator.project_id).filter(is_new_to(annotator))


def next_gold_item(annotator: Annotator, *, preferring: Q | None = None) -> GoldItem | None:
    # One whose lease was lost comes back, like any other chain. Otherwise at random, so that
    # people who compare notes do not find the same chain at the same point.
    is_begun = Exists(annotator.drafts.filter(chain=OuterRef("chain")))
    items = gold_for(annotator).select_related("chain__question")
    if preferring:
        items = items.alias(is_preferred=preferring)
        return items.order_by(is_begun.desc(), "-is_preferred", "?").first()
    return items.order_by(is_begun.desc(), "?").first()


def gold_scores(annotations: Iterable[Annotation]) -> dict[int, bool]:
    """By id, for those of these annotations that answer a gold item which is not retired."""
    firsts = Revision.objects.filter(
        annotation__in=[each.pk for each in annotations],
        number=1,
        annotation__chain__gold_item__is_retired=False,
    ).exclude(annotation__purpose=Purpose.DATA)
    return {
        first.annotation_id: first.annotation.chain.gold_item.accepts(
            first.error_types, first.first_wrong_step
        )
        for first in firsts.select_related("annotation__chain__gold_item")
    }


def choose_qualification_items(
    project: Project, size: int | None, team: Collection[Annotator] = ()
) -> list[GoldItem]:
    """With no size, leave half of the unused items for rounds to mix in.

    The gold annotations are shown afterwards, so none may come from a running round.
    """
    running = project.rounds.exclude(state=Round.State.CLOSED)
    assignments = Assignment.objects.filter(chain=OuterRef("chain"), purpose=Purpose.DATA)
    items = usable_items().filter(~Exists(assignments.filter(round__in=running)), project=project)
    if not (usable := list(items.exclude(revision__annotation__round__in=running))):
        raise Refusal(
            "A qualification needs gold items whose rounds are closed. Open an accepted "
            "annotation and choose “Make it gold”."
        )
    people = [each.pk for each in team or team_of(Round(project=project))]
    met = who_has_met([item.chain_id for item in usable], people)
    tested = set(project.rounds.values_list("gold_items", flat=True))
    # Nobody meets a chain twice. Of those that are as new, an earlier test's cost no more gold.
    usable.sort(key=lambda item: (len(met[item.chain_id]), item.pk not in tested, item.pk))
    if size is not None:
        return usable[:size]
    unused = [item for item in usable if item.pk not in tested]
    again = [item for item in usable if item.pk in tested]
    if again and (len(unused) < 2 or not any(met[item.chain_id] for item in again)):
        return again
    return unused[: math.ceil(len(unused) / 2)]
