"""The one way in for questions and chains, whether imported or generated."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from annotation.annotations.writing import recompute_flags
from annotation.inserting import insert
from annotation.projects.models import Project
from annotation.questions.models import Chain, Question
from annotation.rounds.filling import offer_new_chains
from annotation.text.fingerprints import chain_fingerprint, folded, question_fingerprint
from annotation.text.words import words
from annotation.text.wrappers import wording_key


def add_questions(project: Project, questions: Sequence[Question]) -> None:
    """Store questions that the project does not have yet."""
    for question in questions:
        question.project = project
        question.fingerprint = question_fingerprint(question.text, question.choices)
        if not question.wording_key:
            key = wording_key(words(question.text), question.choices)
            question.wording_key = question.core_key = key
        question.search_text = folded(question.external_id, question.text)
    insert(questions)


def complete_question(question: Question, gained: Mapping[str, object]) -> None:
    """Give a question fields that it lacked. It may be one that is yet to be added."""
    for field, value in gained.items():
        setattr(question, field, value)
    if question.pk:
        question.search_text = folded(question.external_id, question.text)
        question.save(update_fields=[*gained, "search_text"])
        if "reference" in gained:
            recompute_flags(question)


@transaction.atomic
def add_chains(project: Project, chains: Sequence[Chain]) -> list[Chain]:
    """Store the chains that are new, and return those. Each of the others gets its twin's id."""
    project.lock()
    stored = Chain.objects.filter(question__in={chain.question_id for chain in chains})
    known = {(q, key): pk for q, key, pk in stored.values_list("question", "fingerprint", "pk")}
    new: dict[tuple[int, str], Chain] = {}
    for chain in chains:
        chain.project = project
        chain.is_parsed = bool(chain.answer and chain.steps)
        chain.fingerprint = chain_fingerprint(chain.model, chain.answer, chain.steps)
        chain.search_text = folded(*chain.steps or [chain.text])
        if (key := (chain.question_id, chain.fingerprint)) not in known:
            new.setdefault(key, chain)

    added = list(new.values())
    insert(added)
    known |= {key: chain.pk for key, chain in new.items()}
    for chain in chains:
        chain.pk = known[chain.question_id, chain.fingerprint]
    offer_new_chains(project, [chain.pk for chain in added])
    return added
