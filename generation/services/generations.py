"""Starting a generation, and summarising its results so far."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.module_loading import import_string

from accounts.models import User
from annotation.models.projects import Project
from annotation.models.questions import Question
from generation.config import AUTO, GenerationConfig
from generation.models import Generation, Item
from generation.registry.catalogue import choose_model, find_model
from generation.registry.folders import own_template
from generation.services.prompts import check_prompt, prompt_to_use
from generation.services.recipes import Recipe
from jobs.models import Queue
from jobs.services import start_job
from jobs.table_statistics import renew_statistics
from refusals import Refusal

# In chains. The first are small, so that there is soon something to annotate.
FIRST_CHUNKS, CHUNK = (4, 16), 64
PREVIEW = 3

WRITTEN = Q(is_done=True, failure="", is_too_long=False, is_duplicate=False)
# The items that each metric counts.
COUNTED = {
    "chains": WRITTEN,
    "with_reference": WRITTEN & Q(is_right__isnull=False),
    "right": WRITTEN & Q(is_right=True),
    "unparsed": WRITTEN & Q(is_unparsed=True),
    "cut_off": WRITTEN & Q(is_cut_off=True),
    "looping": WRITTEN & Q(is_looping=True),
    "duplicates": Q(is_duplicate=True),
    "too_long": Q(is_too_long=True),
    "failed": ~Q(failure="") & Q(is_too_long=False),
    "warned": ~Q(warnings=[]),
}
_OF_QUESTIONS = {"too_long", "failed", "warned"}


@transaction.atomic
def start_generation(
    *,
    project: Project,
    model: str | Path,
    config: GenerationConfig | None = None,
    limit: int | None = None,
    is_preview: bool = False,
    by: User | None,
    in_foreground: bool = False,
) -> Generation:
    """Have a model write chains for the questions that lack them under this prompt and config.

    A preview takes three questions, whatever they have, and adds no chain to the project.
    """
    chosen, config = choose_model(project, model), config or GenerationConfig()
    if chosen.server and config.engine != AUTO:
        raise Refusal(f"{chosen.name} runs on its server, so it takes no engine.")
    if config.verifier:
        import_string(settings.VERIFIER_FINDER)(project, config.verifier)
    elif config.best_of != GenerationConfig.best_of:
        raise Refusal("To keep the best of several samples, name the verifier run that chooses.")
    if not project.questions.active().exists():
        raise Refusal("This project has no questions yet. Import some first.")
    # Two starts at once would otherwise take the same questions.
    project.lock()
    prompt = None if config.zero_shot or own_template(chosen) else prompt_to_use(project)
    recipe = Recipe(project, chosen.name, prompt, config)
    if is_preview:
        # Those of the train split first, since a prompt is tuned by what a preview shows.
        first = project.questions.active().order_by("-split", "pk")[:PREVIEW]
        wanted = dict.fromkeys(first.values_list("pk", flat=True), config.chains)
    elif not (wanted := _missing(recipe.unclaimed(), limit)):
        raise Refusal(_why_nothing_is_left(recipe))
    return _start(recipe, wanted, by, in_foreground, is_preview=is_preview, limit=limit)


def start_previewed(preview: Generation, *, by: User | None) -> Generation:
    """The generation that a preview was of, under the project's present prompt."""
    return start_generation(
        project=preview.project,
        model=Path(preview.model) if Path(preview.model).is_absolute() else preview.model,
        config=preview.config,
        limit=preview.limit,
        by=by,
    )


@transaction.atomic
def retry_failures(generation: Generation, *, by: User | None) -> Generation:
    """Ask again, with the same prompt and settings, where the model gave no chain."""
    if generation.is_preview:
        raise Refusal("A preview stores no chains. Start another preview instead.")
    generation.project.lock()
    recipe, failed = Recipe.of(generation), generation.items.filter(COUNTED["failed"])
    if not (wanted := _missing(recipe.unclaimed().filter(pk__in=failed.values("question")))):
        raise Refusal("Each of these questions has its chains by now, or is being asked again.")
    if generation.prompt:
        check_prompt(generation.prompt)
    return _start(recipe, wanted, by, in_foreground=False)


def _missing(questions: QuerySet[Question], limit: int | None = None) -> dict[int, int]:
    return dict(questions.order_by("pk").values_list("pk", "missing")[:limit])  # type: ignore[misc]


def _start(
    recipe: Recipe, wanted: dict[int, int], by: User | None, in_foreground: bool, **fields: Any
) -> Generation:
    """`wanted` gives the number of chains for each question's id."""
    generation = recipe.project.generations.create(
        model=recipe.model,
        prompt=recipe.prompt,
        settings=asdict(recipe.config),
        job=start_job(
            kind="generation",
            queue=Queue.GPU,
            # A verifier is a local model.
            lane="" if recipe.config.verifier else find_model(recipe.project, recipe.model).lane,
            by=by,
            chunks=_chunks(list(wanted), recipe.config.chains),
            in_foreground=in_foreground,
        ),
        **fields,
    )
    items = (
        Item(generation=generation, question_id=pk) for pk in wanted for _ in range(wanted[pk])
    )
    Item.objects.bulk_create(items, batch_size=5_000)
    renew_statistics(Item, rows=sum(wanted.values()))
    return generation


def _why_nothing_is_left(recipe: Recipe) -> str:
    model = recipe.model
    if recipe.lacking().exists():
        return f"{model} is already at work on every question that lacks a chain from it."
    if recipe.config.is_sampled:
        return f"Every question has had these samples from {model}. Choose another seed."
    return (
        f"Every question has a chain from {model} with this prompt and these settings. "
        "Change either, sample more, choose another model, or import more questions."
    )


def _chunks(question_ids: list[int], chains_each: int) -> Iterator[list[int]]:
    left = iter(question_ids)
    for size in chain(FIRST_CHUNKS, repeat(CHUNK)):
        if not (chunk := list(islice(left, max(size // chains_each, 1)))):
            return
        yield chunk


@dataclass(frozen=True)
class Outcome:
    chains: int = 0
    with_reference: int = 0
    right: int = 0
    unparsed: int = 0
    cut_off: int = 0
    looping: int = 0
    duplicates: int = 0
    too_long: int = 0
    failed: int = 0
    warned: int = 0

    @property
    def accuracy(self) -> float | None:
        """A chain with no answer counts as wrong."""
        return self.right / self.with_reference if self.with_reference else None


def outcome_of(generation: Generation) -> Outcome:
    counts = {
        name: Count("question", filter=which, distinct=name in _OF_QUESTIONS)
        for name, which in COUNTED.items()
    }
    return Outcome(**generation.items.aggregate(**counts))


def failures_of(generation: Generation) -> QuerySet[Item]:
    return generation.items.exclude(failure="").order_by("pk")
