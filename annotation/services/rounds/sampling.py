"""Which chains a new round gets."""

import random
from dataclasses import dataclass
from math import inf

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models.annotations import Annotation, State
from annotation.models.expressions import has_metadata
from annotation.models.projects import Project
from annotation.models.questions import Chain
from annotation.models.rounds import Assignment, Purpose, Round
from annotation.rules.answers.kinds import matches_reference
from annotation.services.guidelines import is_shown
from annotation.services.search import plan_search
from refusals import Refusal

PRIORITIES = {
    "unsure": "Those that the model is least sure of",
    "convincing": "The wrong answers that the model finds most convincing",
}


@dataclass(frozen=True)
class ChainSample:
    """By default, selects every chain that has no annotation and waits in no round."""

    size: int | None = None
    seed: int = 0
    split: str = ""
    model: str = ""
    search: str = ""
    # Of the question, as "key=value".
    metadata: str = ""
    # "right" or "wrong", by the reference.
    answer: str = ""
    only_parsed: bool = False
    takes_used: bool = False
    # A key of FIRSTS. The chains that it does not pick out follow in random order.
    first: str = ""


def sample_chains(project: Project, choice: ChainSample) -> list[int]:
    """The ids of a seeded sample of the chains that pass, in the order in which to serve them."""
    chains = project.chains.filter(~is_shown(OuterRef("pk")), is_archived=False).order_by("pk")
    if not choice.takes_used:
        chains = chains.filter(is_unused())
    if choice.split:
        chains = chains.filter(question__split=choice.split)
    if choice.model:
        chains = chains.filter(model=choice.model)
    if choice.metadata:
        chains = chains.filter(has_metadata(choice.metadata, "question__metadata"))
    if choice.only_parsed:
        chains = chains.filter(is_parsed=True)
    if choice.search:
        chains = chains.filter(plan_search(Chain, project, choice.search).condition)

    if choice.answer:
        ids = _answered(project, chains, is_right=choice.answer == "right")
    else:
        ids = list(chains.values_list("pk", flat=True))
    random.Random(choice.seed).shuffle(ids)
    if choice.first and ids:
        ranks = _ranks(project, chains, choice.first)
        ids.sort(key=lambda pk: ranks.get(pk, inf))
    return ids[: choice.size]


def _answered(project: Project, chains: QuerySet[Chain], *, is_right: bool) -> list[int]:
    rows = chains.exclude(question__reference="").values_list(
        "pk", "answer", "question__reference", "question__aliases", "question__choices"
    )
    return [
        pk
        for pk, answer, reference, aliases, choices in rows.iterator()
        if matches_reference(answer, reference, aliases, project.kind, choices) == is_right
    ]


def _ranks(project: Project, chains: QuerySet[Chain], first: str) -> dict[int, float]:
    """Sort keys by chain id. Lower keys are served first."""
    scored = chains.filter(score__isnull=False)
    if not (probabilities := dict(scored.values_list("pk", "score__probability"))):
        raise Refusal(
            "No model has scored these chains, so they cannot be ordered by it. "
            "ML staff can score them from a finished run’s page."
        )
    if first == "unsure":
        return {pk: abs(probability - 0.5) for pk, probability in probabilities.items()}
    return {
        pk: probabilities[pk]
        for pk in _answered(project, scored.exclude(answer=""), is_right=False)
    }


def no_chains() -> Refusal:
    return Refusal(
        "No chain is left for this round. Generate or import chains, or widen the filter. Chains "
        "that are annotated or wait in another round are taken only if you ask for them."
    )


def is_unused() -> Q:
    annotated = Annotation.objects.filter(chain=OuterRef("pk"), purpose=Purpose.DATA)
    waiting = Assignment.objects.filter(chain=OuterRef("pk"), is_done=False)
    return Q(
        ~Exists(annotated.exclude(state=State.REJECTED)),
        ~Exists(waiting.exclude(round__state=Round.State.CLOSED)),
    )
