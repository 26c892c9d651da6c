"""Which chains a new round gets."""

import random
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from accounts.refusal import Refusal
from annotation.annotations.models import Annotation, State
from annotation.guidelines.showing import is_shown
from annotation.projects.models import Project
from annotation.rounds.models import Assignment, Purpose, Round
from annotation.text.answers import same_answer
from annotation.text.fingerprints import folded


@dataclass(frozen=True)
class Choice:
    """Left as it is, this takes every chain that has no annotation and waits in no round."""

    size: int | None = None
    seed: int = 0
    split: str = ""
    model: str = ""
    search: str = ""
    # "right" or "wrong", by the reference.
    answer: str = ""
    only_parsed: bool = False
    takes_used: bool = False


def choose_chains(project: Project, choice: Choice) -> list[int]:
    """The ids of a seeded sample of the chains that pass, in the order in which to serve them."""
    chains = project.chains.filter(~is_shown(OuterRef("pk"))).order_by("pk")
    if not choice.takes_used:
        chains = chains.filter(_is_unused())
    if choice.split:
        chains = chains.filter(question__split=choice.split)
    if choice.model:
        chains = chains.filter(model=choice.model)
    if choice.only_parsed:
        chains = chains.filter(is_parsed=True)
    if sought := folded(choice.search):
        chains = chains.filter(
            Q(search_text__contains=sought) | Q(question__search_text__contains=sought)
        )

    if choice.answer:
        rows = chains.exclude(question__reference="").values_list(
            "pk", "answer", "question__reference", "question__choices"
        )
        ids = [
            pk
            for pk, answer, reference, choices in rows.iterator()
            if same_answer(answer, reference, project.kind, choices) == (choice.answer == "right")
        ]
    else:
        ids = list(chains.values_list("pk", flat=True))
    random.Random(choice.seed).shuffle(ids)
    return ids[: choice.size]


def no_chains() -> Refusal:
    return Refusal(
        "No chain is left for this round. Generate or import chains, or widen the filter. Chains "
        "that are annotated or wait in another round are taken only if you ask for them."
    )


def _is_unused() -> Q:
    annotated = Annotation.objects.filter(chain=OuterRef("pk"), purpose=Purpose.DATA)
    waiting = Assignment.objects.filter(chain=OuterRef("pk"), is_done=False)
    return Q(
        ~Exists(annotated.exclude(state=State.REJECTED)),
        ~Exists(waiting.exclude(round__state=Round.State.CLOSED)),
    )
