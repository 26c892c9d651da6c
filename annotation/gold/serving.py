"""Mixing gold into a round."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.crypto import salted_hmac

from annotation.gold.models import GoldItem
from annotation.guidelines.showing import is_shown
from annotation.projects.models import Annotator
from annotation.rounds.eligibility import is_new_to
from annotation.rounds.models import Assignment, Purpose, Round
from annotation.rounds.progress import count_of


def gold_is_due(round: Round, annotator: Annotator, *, done: int) -> bool:
    """Exactly one chain in each run of so many is gold, at a place that nobody can work out."""
    if not round.gold_every:
        return False
    run, place = divmod(done, round.gold_every)
    secret = salted_hmac("gold", f"{round.pk} {annotator.pk} {run}", algorithm="sha256")
    return place == int(secret.hexdigest(), 16) % round.gold_every


def usable_items() -> QuerySet[GoldItem]:
    return GoldItem.objects.filter(~is_shown(OuterRef("chain")), is_retired=False)


def gold_for(annotator: Annotator) -> QuerySet[GoldItem]:
    """Leave alone the chains that a round or a qualification may still need this person for."""
    unfinished = Round.objects.exclude(state=Round.State.CLOSED)
    awaited = Assignment.objects.filter(
        chain=OuterRef("chain"), round__in=unfinished, is_done=False, purpose=Purpose.DATA
    )
    # Counted item by item, since for NOT EXISTS PostgreSQL may read every place in the project.
    items = usable_items().alias(awaited=count_of(awaited))
    return items.filter(
        is_new_to(annotator),
        ~Exists(unfinished.filter(gold_items=OuterRef("pk"))),
        awaited=0,
        project=annotator.project_id,
    )


def next_gold_item(annotator: Annotator) -> GoldItem | None:
    # One whose lease was lost comes back, like any other chain. Otherwise at random, so that
    # people who compare notes do not find the same chain at the same point.
    is_begun = Exists(annotator.drafts.filter(chain=OuterRef("chain")))
    items = gold_for(annotator).select_related("chain__question")
    return items.order_by(is_begun.desc(), "?").first()
