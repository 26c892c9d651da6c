"""A model's opinion of chains, by which rounds and the review queue can be ordered."""

from collections.abc import Mapping

from annotation.questions.models import Score


def store_scores(chances: Mapping[int, float], *, model: str) -> None:
    """Keep each chain's probability of an error, in place of any earlier model's."""
    Score.objects.bulk_create(
        (Score(chain_id=pk, model=model, probability=chance) for pk, chance in chances.items()),
        update_conflicts=True,
        unique_fields=["chain"],
        update_fields=["model", "probability"],
    )
