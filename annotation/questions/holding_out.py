"""Setting questions aside as the test split."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from django.db import transaction

from accounts.refusal import Refusal
from annotation.formats.records import Record
from annotation.projects.models import Project
from annotation.questions.leaks import keys_in
from annotation.questions.models import Split
from annotation.text.counts import counted
from annotation.text.fingerprints import fingerprint, question_fingerprint

BATCH_SIZE = 1_000


@transaction.atomic
def hold_out(*, project: Project, share: float, seed: int) -> int:
    """Move training questions until the test split is this share of all, and say how many.

    The choice depends on the seed and the questions' text, not on the order of their import.
    """
    if not 0 < share < 1:
        raise Refusal("The share to hold out must lie between 0 and 100%.")
    project.lock()
    total = project.questions.count()
    if not (size := round(share * total)):
        raise Refusal(f"{share * 100:g}% of {counted(total, 'question')} is less than one.")
    wanted = max(0, size - project.questions.filter(split=Split.TEST).count())

    free = _free_questions(project)
    if wanted > len(free):
        raise Refusal(
            f"That takes {counted(wanted, 'more question')}, and only {len(free):,} can be held "
            "out. A model has learned from the others, or they repeat another training question."
        )
    chosen = heapq.nsmallest(wanted, free, key=lambda pk: fingerprint(str(seed), free[pk]))
    for start in range(0, wanted, BATCH_SIZE):
        project.questions.filter(pk__in=chosen[start : start + BATCH_SIZE]).update(split=Split.TEST)
    return wanted


def claim_for_training(project: Project, records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records that a run may learn from, and keep their questions from being held out.

    A snapshot remembers the split of its own day, so the project's is what decides.
    """
    annotated = (record for record in records if record.annotations and record.split != "test")
    while batch := list(islice(annotated, BATCH_SIZE)):
        marks = [question_fingerprint(record.question, record.choices) for record in batch]
        questions = project.questions.filter(fingerprint__in=marks)
        with transaction.atomic():
            project.lock()
            questions.filter(split=Split.TRAIN).update(was_trained_on=True)
            held_out = set(questions.filter(split=Split.TEST).values_list("fingerprint", flat=True))
        yield from (each for each, mark in zip(batch, marks, strict=True) if mark not in held_out)


def _free_questions(project: Project) -> dict[int, str]:
    """Return the fingerprints, by id, of the questions that would make a fair test."""
    keys = dict(keys_in(project, Split.TRAIN))
    times = Counter(key for own in keys.values() for key in own)
    unseen = project.questions.filter(split=Split.TRAIN, was_trained_on=False)
    return {
        pk: mark
        for pk, mark in unseen.values_list("pk", "fingerprint")
        if pk in keys and all(times[key] == 1 for key in keys[pk])
    }
