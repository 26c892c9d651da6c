"""Making an accepted annotation a gold item."""

from collections.abc import Collection

from django.db import transaction

from accounts.refusal import Refusal
from annotation.annotations.content import NO_ERROR
from annotation.annotations.models import Annotation, State
from annotation.gold.models import GoldItem


@transaction.atomic
def make_gold(
    annotation: Annotation, *, types: Collection[str] = (), steps: Collection[int] = ()
) -> GoldItem:
    """Its own types always pass, and `types` as well. With no `steps`, any first step does."""
    annotation.refresh_from_db(from_queryset=Annotation.objects.select_for_update(no_key=True))
    if annotation.state != State.ACCEPTED:
        raise Refusal("Only an accepted annotation can become a gold item.")
    revision = annotation.revisions.get(is_latest=True)
    own_step = {revision.first_wrong_step} if steps and revision.error_types else set()
    if None in own_step:
        raise Refusal("This annotation names no step, so it would fail. Leave the steps empty.")
    item, _ = GoldItem.objects.update_or_create(
        chain=annotation.chain,
        defaults={
            "project": annotation.project,
            "revision": revision,
            "acceptable_types": {*types, *(revision.error_types or [NO_ERROR])},
            "acceptable_steps": sorted({*steps, *own_step}),
            "is_retired": False,
        },
    )
    return item


def retire_gold(annotation: Annotation) -> None:
    """Stop serving and scoring the gold item that rests on this annotation, if one does."""
    GoldItem.objects.filter(revision__annotation=annotation).update(is_retired=True)
