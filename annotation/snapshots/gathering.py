"""Reads a selection out of the database as records, a batch at a time.

No transaction or cursor stays open between batches, so annotators can go on submitting.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import F

from annotation.annotations.models import Revision, State
from annotation.formats.records import AnnotationRecord, ErrorTypeRecord, Record
from annotation.projects.error_types import DEFAULT_ERROR_TYPES
from annotation.projects.models import Project
from annotation.questions.models import Chain
from annotation.snapshots.selection import Selection

BATCH = 500

Row = dict[str, Any]


def gather(project: Project, selection: Selection) -> Iterator[Record]:
    """A record per chain, or per question that has none, in order of creation."""
    own_types = _own_error_types(project)
    for questions in _question_batches(project, selection):
        lines = _lines(list(questions), selection)
        for start in range(0, len(lines), BATCH):
            batch = lines[start : start + BATCH]
            chain_ids = [chain_id for _, chain_id in batch if chain_id]
            chains, annotations = _chains(chain_ids), _annotations(chain_ids, selection)
            for question_id, chain_id in batch:
                taken = annotations.get(chain_id, [])
                if selection.one_per_chain:
                    taken = sorted(taken, key=_precedence)[:1]
                yield Record(
                    **questions[question_id],
                    answer_kind=project.kind,
                    chain=chains.get(chain_id),
                    annotations=taken,
                    error_types=[each for each in own_types if _use(taken, each.key)],
                )


def _question_batches(project: Project, selection: Selection) -> Iterator[dict[int, Row]]:
    questions = selection.questions(project).order_by("pk")
    rows = questions.values_list(
        "pk", "external_id", "text", "choices", "reference", "facts", "split", "labelled_by"
    )
    last = 0
    while batch := rows.filter(pk__gt=last)[:BATCH]:
        yield {
            pk: {
                "id": external_id,
                "question": text,
                "choices": choices,
                "reference_answer": reference or None,
                "facts": facts,
                "split": split,
                "labelled_by": labelled_by,
            }
            for pk, external_id, text, choices, reference, facts, split, labelled_by in batch
        }
        last = max(row[0] for row in batch)


def _lines(question_ids: Sequence[int], selection: Selection) -> list[tuple[int, int]]:
    """The question and the chain of each line, with 0 for no chain."""
    chains = selection.chains().filter(question__in=question_ids)
    lines = list(chains.values_list("question", "pk"))
    if not selection.picks_annotations:
        chainless = set(question_ids).difference(question_id for question_id, _ in lines)
        lines += [(question_id, 0) for question_id in chainless]
    return sorted(lines)


def _chains(chain_ids: Sequence[int]) -> dict[int, Any]:
    rows = Chain.objects.filter(pk__in=chain_ids).values(
        "pk", "model", "text", "answer", "steps", "prompt", "settings"
    )
    return {row["pk"]: {**row, "answer": row["answer"] or None} for row in rows}


def _annotations(
    chain_ids: Sequence[int], selection: Selection
) -> dict[int, list[AnnotationRecord]]:
    taken = selection.revisions().filter(annotation__chain__in=chain_ids).values("annotation")
    # One query, so that an annotation revised meanwhile is seen wholly before or wholly after.
    rows = (
        Revision.objects.filter(annotation__in=taken)
        .order_by("annotation", "number")
        .values(
            *("annotation", "data", "flags", "created_at", "saw_reference", "active_ms"),
            chain=F("annotation__chain"),
            annotator=F("annotation__annotator__pseudonym"),
            state=F("annotation__state"),
            final=F("annotation__is_final"),
            labelled_by=F("annotation__labelled_by"),
        )
    )
    by_chain = defaultdict(list)
    for _, history in groupby(rows, itemgetter("annotation")):
        *earlier, latest = ({**row, **row["data"]} for row in history)
        by_chain[latest["chain"]].append(AnnotationRecord(**latest, revisions=earlier))
    return by_chain


def _precedence(annotation: AnnotationRecord) -> tuple[bool, bool]:
    return not annotation.final, annotation.state != State.ACCEPTED


def _own_error_types(project: Project) -> list[ErrorTypeRecord]:
    """The types that a new project would not have, or would word differently."""
    rows = project.error_types.order_by("key").values("key", "name", "definition", "example")
    return [ErrorTypeRecord(**row) for row in rows if row not in DEFAULT_ERROR_TYPES]


def _use(annotations: Sequence[AnnotationRecord], key: str) -> bool:
    return any(
        key in revision.error_types
        for annotation in annotations
        for revision in (*annotation.revisions, annotation)
    )
