"""Which answers to gold items passed, for a lead's pages."""

from collections.abc import Iterable

from annotation.annotations.models import Annotation, Revision
from annotation.rounds.models import Purpose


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
