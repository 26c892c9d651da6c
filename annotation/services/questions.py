"""Storing questions, chains and scores, and keeping the test split apart from training."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.formats.records import Record
from annotation.models.bulk_insert import bulk_insert
from annotation.models.projects import Project
from annotation.models.questions import Chain, Question, Score, Split
from annotation.rules.fingerprints import (
    chain_fingerprint,
    fingerprint,
    folded,
    question_fingerprint,
)
from annotation.rules.text.words import words
from annotation.rules.wording import counted
from annotation.rules.wrappers import given_with, wording_key
from annotation.services.annotations.writes import recompute_flags
from annotation.services.assignments import offer_new_chains
from jobs.table_statistics import renew_statistics
from refusals import Refusal

BATCH_SIZE = 1_000


def add_questions(project: Project, questions: Sequence[Question]) -> None:
    """Store questions that the project does not have yet."""
    for question in questions:
        question.project = project
        question.fingerprint = question_fingerprint(
            question.text, question.choices, question.passages
        )
        if not question.wording_key:
            key = wording_key(words(question.text), given_with(question.choices, question.passages))
            question.wording_key = question.core_key = key
        question.search_text = folded(question.external_id, question.text)
    bulk_insert(questions)


def complete_question(question: Question, gained: Mapping[str, object]) -> None:
    """Give a question fields that it lacked. It may be one that is yet to be added."""
    for field, value in gained.items():
        setattr(question, field, value)
    if question.pk:
        question.search_text = folded(question.external_id, question.text)
        question.save(update_fields=[*gained, "search_text"])
        if gained.keys() & {"reference", "aliases"}:
            recompute_flags(question)


@transaction.atomic
def add_chains(project: Project, chains: Sequence[Chain]) -> list[Chain]:
    """Store and return the new chains. A duplicate gets the id of the stored chain."""
    project.lock()
    stored = Chain.objects.filter(question__in={chain.question_id for chain in chains})
    known = {(q, key): pk for q, key, pk in stored.values_list("question", "fingerprint", "pk")}
    asked = Question.objects.filter(pk__in={chain.question_id for chain in chains})
    archived = set(asked.filter(is_archived=True).values_list("pk", flat=True))
    new: dict[tuple[int, str], Chain] = {}
    for chain in chains:
        chain.project, chain.is_archived = project, chain.question_id in archived
        chain.is_parsed = bool(chain.answer and chain.steps)
        chain.fingerprint = chain_fingerprint(chain.model, chain.text, chain.answer, chain.steps)
        chain.search_text = folded(*chain.steps or [chain.text])
        if (key := (chain.question_id, chain.fingerprint)) not in known:
            new.setdefault(key, chain)

    added = list(new.values())
    bulk_insert(added)
    known |= {key: chain.pk for key, chain in new.items()}
    for chain in chains:
        chain.pk = known[chain.question_id, chain.fingerprint]
    offer_new_chains(project, [chain.pk for chain in added if not chain.is_archived])
    return added


def store_scores(probabilities: Mapping[int, float], *, model: str) -> None:
    """Keep each chain's probability of an error, in place of any earlier model's."""
    Score.objects.bulk_create(
        (
            Score(chain_id=pk, model=model, probability=probability)
            for pk, probability in probabilities.items()
        ),
        update_conflicts=True,
        unique_fields=["chain"],
        update_fields=["model", "probability"],
    )


@transaction.atomic
def hold_out(*, project: Project, share: float, seed: int) -> int:
    """Move training questions until the test split is this share of all, and say how many.

    The choice depends on the seed and the questions' text, not on the order of their import.
    """
    if not 0 < share < 1:
        raise Refusal("The share to hold out must lie between 0 and 100%.")
    project.lock()
    total = project.questions.active().count()
    if not (size := round(share * total)):
        raise Refusal(f"{share * 100:g}% of {counted(total, 'question')} is less than one.")
    wanted = max(0, size - project.questions.active().filter(split=Split.TEST).count())

    free = _free_questions(project)
    if wanted > len(free):
        raise Refusal(
            f"That takes {counted(wanted, 'more question')}, and only {len(free):,} can be held "
            "out. A model has learned from the others, or they repeat another training question."
        )
    chosen = heapq.nsmallest(wanted, free, key=lambda pk: fingerprint(str(seed), free[pk]))
    for start in range(0, wanted, BATCH_SIZE):
        project.questions.filter(pk__in=chosen[start : start + BATCH_SIZE]).update(split=Split.TEST)
    renew_statistics(Question, rows=wanted)
    return wanted


def claim_for_training(project: Project, records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records that a run may learn from, and keep their questions from being held out.

    A snapshot's splits may be out of date, so the project's current split decides.
    """
    annotated = (record for record in records if record.annotations and record.split != "test")
    while batch := list(islice(annotated, BATCH_SIZE)):
        marks = [record.fingerprint for record in batch]
        questions = project.questions.known_as(marks)
        with transaction.atomic():
            project.lock()
            questions.filter(split=Split.TRAIN).update(was_trained_on=True)
            held_out = questions.filter(split=Split.TEST).fingerprints()
        yield from (each for each, mark in zip(batch, marks, strict=True) if mark not in held_out)


def _free_questions(project: Project) -> dict[int, str]:
    """Return the fingerprints, by id, of the questions that would make a fair test."""
    keys = dict(keys_in(project, Split.TRAIN))
    times = Counter(key for own in keys.values() for key in own)
    unseen = project.questions.active().filter(split=Split.TRAIN, was_trained_on=False)
    return {
        pk: mark
        for pk, mark in unseen.values_list("pk", "fingerprint")
        if pk in keys and all(times[key] == 1 for key in keys[pk])
    }


def leaked_ids(project: Project) -> set[int]:
    """Return the ids of the test questions that evaluation must leave out."""
    in_training = {key for _, keys in keys_in(project, Split.TRAIN) for key in keys}
    leaked = {pk for pk, keys in keys_in(project, Split.TEST) if not in_training.isdisjoint(keys)}
    return leaked.difference(
        project.questions.filter(is_archived=True).values_list("pk", flat=True)
    )


def matching(questions: QuerySet[Question], path: str = "") -> Q:
    """The condition that the question at `path` is one of these, or nearly repeats one."""
    keys = ("wording_key", "core_key")
    pairs = (Q(**{f"{path}{own}__in": questions.values(other)}) for own in keys for other in keys)
    return Q(*pairs, _connector=Q.OR)


def keys_in(project: Project, split: str) -> Iterator[tuple[int, set[int]]]:
    """Yield each question's id and keys. Two questions match if they have a key in common."""
    rows = project.questions.filter(split=split).values_list("pk", "wording_key", "core_key")
    return ((pk, {wording, core}) for pk, wording, core in rows.iterator())
