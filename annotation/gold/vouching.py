"""Making an accepted annotation a gold item."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import OuterRef

from accounts.refusal import Refusal
from annotation.annotations.content import NO_ERROR
from annotation.annotations.locking import lock_questions
from annotation.annotations.models import Annotation, State
from annotation.gold.models import GoldItem
from annotation.guidelines.showing import is_shown
from annotation.questions.models import Chain, Question
from annotation.rounds.models import Round


@transaction.atomic
def make_gold(
    annotation: Annotation, *, types: Collection[str] = (), steps: Collection[int] = ()
) -> GoldItem:
    """Its own types always pass, and `types` as well. With no `steps`, any first step does."""
    lock_questions([annotation.chain.question_id])
    annotation.refresh_from_db()
    if annotation.state != State.ACCEPTED:
        raise Refusal("Only an accepted annotation can become a gold item.")
    if Chain.objects.filter(is_shown(OuterRef("pk")), pk=annotation.chain_id).exists():
        raise Refusal("The team has been shown work on this chain, so it cannot be a gold item.")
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
    item, _ = GoldItem.objects.update_or_create(
        chain=annotation.chain,
        defaults={
            "project": annotation.project,
            "revision": revision,
            "acceptable_types": sorted({*types, *(revision.error_types or [NO_ERROR])}),
            "acceptable_steps": sorted(set(steps)),
            "is_retired": False,
        },
    )
    return item


def retire_gold(annotation: Annotation) -> None:
    """Stop serving and scoring the gold item that rests on this annotation, if one does."""
    GoldItem.objects.filter(revision__annotation=annotation).update(is_retired=True)


def retire_contradicted(question: Question) -> int:
    """After a change of reference: these would fail whoever gives the answer that is now right."""
    items = GoldItem.objects.filter(chain__question=question, is_retired=False)
    return items.filter(revision__flags__has="answer_disagrees").update(is_retired=True)


def _check_stays_private(annotation: Annotation) -> None:
    """A qualification shows its items' annotations, which work in a running round must not be."""
    round = annotation.round
    if round is None or round.state == Round.State.CLOSED:
        return
    if showing := Round.objects.filter(gold_items__chain=annotation.chain).first():
        raise Refusal(
            f"{showing} shows this chain's gold item to those who took it. This annotation can "
            f"take its place once {round} is closed."
        )
