"""Chains joining a round. Their places are made then, so a round cannot collect more."""

import math
from collections.abc import Sequence

from django.db import transaction

from accounts.refusal import Refusal
from annotation.projects.models import Project
from annotation.rounds.models import Assignment, Purpose, Round
from annotation.table_statistics import ROWS_WORTH_STATISTICS, renew_statistics

BATCH_SIZE = 2_000


@transaction.atomic
def add_to_round(round: Round, chain_ids: Sequence[int]) -> None:
    """Add those of these chains that the round does not have yet."""
    round.refresh_from_db(from_queryset=Round.objects.select_for_update(no_key=True))
    if round.state == Round.State.CLOSED or round.is_qualification:
        raise Refusal(f"{round} cannot take chains. Add them to a pilot or batch that is running.")
    had = round.place_count
    for start in range(0, len(chain_ids), BATCH_SIZE):
        offered = dict.fromkeys(chain_ids[start : start + BATCH_SIZE])
        # Not filtered by round, or SQLite would read all of that round's places.
        placed = Assignment.objects.filter(chain__in=offered, purpose=Purpose.DATA)
        known = set(placed.values_list("round", "chain"))
        batch = [chain_id for chain_id in offered if (round.pk, chain_id) not in known]
        places = Assignment.objects.bulk_create(
            Assignment(round=round, chain_id=chain_id, position=position)
            for position, chain_id in enumerate(batch, start=round.chain_count)
            for _ in range(_annotators_at(position, round))
        )
        round.chain_count += len(batch)
        round.place_count += len(places)
    round.save(update_fields=["chain_count", "place_count"])
    # Only when it has doubled, since an import adds its chains a batch at a time.
    if round.place_count >= max(2 * had, ROWS_WORTH_STATISTICS):
        renew_statistics(Assignment)


@transaction.atomic(savepoint=False)
def offer_new_chains(project: Project, chain_ids: Sequence[int]) -> None:
    """Give new chains to the oldest round that has asked for them."""
    waiting = project.rounds.filter(takes_new_chains=True).exclude(state=Round.State.CLOSED)
    if chain_ids and (round := waiting.select_for_update(no_key=True).order_by("pk").first()):
        add_to_round(round, chain_ids)


def _annotators_at(position: int, round: Round) -> int:
    """Spread the overlap evenly, so that agreement can be read early in the round."""
    before, after = (math.ceil(n * round.overlap / 100) for n in (position, position + 1))
    return round.annotators_per_chain if after > before else 1
