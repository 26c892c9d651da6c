from collections.abc import Iterator
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import User
from accounts.refusal import Refusal
from annotation.projects.models import Project
from annotation.questions.models import Chain, Question
from generation.catalogue import choose_model
from generation.folders import own_template
from generation.models import Generation, Item
from generation.prompt_versions import current_prompt
from jobs.lifecycle import start_job
from jobs.models import ACTIVE, Queue

CHUNK = 16
# Small, so that there is soon something to annotate.
FIRST_CHUNK = 4


@transaction.atomic
def start_generation(
    *,
    project: Project,
    model: str | Path,
    limit: int | None = None,
    by: User | None,
    in_foreground: bool = False,
) -> Generation:
    """Have a model write a chain for each question that has none of its chains, nor one coming."""
    chosen = choose_model(project, model)
    # Two starts at once would otherwise take the same questions.
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    question_ids = _waiting_questions(project, chosen.name, limit)
    generation = project.generations.create(
        model=chosen.name,
        prompt=None if own_template(chosen) else current_prompt(project),
        job=start_job(
            kind="generation",
            queue=Queue.GPU,
            by=by,
            chunks=_chunks(question_ids),
            in_foreground=in_foreground,
        ),
    )
    items = (Item(generation=generation, question_id=pk) for pk in question_ids)
    Item.objects.bulk_create(items, batch_size=5_000)
    return generation


def questions_lacking(project: Project, model: str) -> QuerySet[Question]:
    written = Chain.objects.filter(question=OuterRef("pk"), model=model)
    return project.questions.filter(~Exists(written))


def _waiting_questions(project: Project, model: str, limit: int | None) -> list[int]:
    lacking = questions_lacking(project, model)
    coming = Item.objects.filter(
        question=OuterRef("pk"), generation__model=model, generation__job__state__in=ACTIVE
    )
    if waiting := list(
        lacking.filter(~Exists(coming)).order_by("pk").values_list("pk", flat=True)[:limit]
    ):
        return waiting
    if lacking.exists():
        raise Refusal(f"{model} is already at work on every question that lacks a chain from it.")
    if project.questions.exists():
        raise Refusal(
            f"Every question has a chain from {model} already. "
            "Choose another model, or import more questions."
        )
    raise Refusal("This project has no questions yet. Import some first.")


def _chunks(question_ids: list[int]) -> Iterator[list[int]]:
    yield question_ids[:FIRST_CHUNK]
    for start in range(FIRST_CHUNK, len(question_ids), CHUNK):
        yield question_ids[start : start + CHUNK]
