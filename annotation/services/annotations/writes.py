"""Storing annotations and their revisions.

Whoever changes a question's annotations holds that question's row lock. Locks are taken in one
order, so that writers cannot deadlock: the annotator, then questions by id, then their rows.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, prefetch_related_objects

from annotation.models.annotations import Annotation, Revision, State
from annotation.models.projects import Project
from annotation.models.questions import Chain, Question
from annotation.models.rounds import Purpose
from annotation.models.sql import Statement, save_row
from annotation.rules.checks import REFERENCE_CHECKS, Case, run_checks
from annotation.rules.content import Content
from annotation.rules.fingerprints import folded

_HAS_OTHERS = Statement(
    "SELECT 1 FROM annotation_annotation WHERE chain_id = %(chain)s AND id <> %(id)s LIMIT 1"
)


def case_of(
    project: Project, chain: Chain, content: Content, earlier_descriptions: Collection[str] = ()
) -> Case:
    return Case(
        content=content,
        answer=chain.answer,
        steps=chain.steps,
        kind=project.kind,
        choices=chain.question.choices,
        reference=chain.question.reference,
        aliases=chain.question.aliases,
        wants_subquestions=project.wants_subquestions,
        wants_descriptions=project.wants_descriptions,
        earlier_descriptions=earlier_descriptions,
    )


def new_revision(content: Content, *, flags: Iterable[str], **fields: Any) -> Revision:
    """Make a revision for `add_annotations` or `add_revision` to store."""
    return Revision(
        data=content.model_dump(include=set(Content.model_fields)),
        error_types=content.error_types,
        first_wrong_step=content.first_wrong_step,
        flags=sorted(flags),
        search_text=folded(*content.texts),
        **fields,
    )


@transaction.atomic(savepoint=False)
def add_annotation(annotation: Annotation, revision: Revision) -> None:
    """Store a new annotation with its first revision. The caller holds the question's lock."""
    _copy_from_latest(annotation, revision)
    save_row(annotation)
    revision.annotation = annotation
    save_row(revision)
    is_data = annotation.purpose == Purpose.DATA
    if is_data and _HAS_OTHERS.rows(chain=annotation.chain_id, id=annotation.pk):
        mark_disagreements([annotation.chain_id])


@transaction.atomic(savepoint=False)
def add_annotations(histories: Sequence[tuple[Annotation, Sequence[Revision]]]) -> None:
    """Store new annotations, each with its revisions from the first to the latest."""
    for annotation, revisions in histories:
        _copy_from_latest(annotation, revisions[-1])
    Annotation.objects.bulk_create(annotation for annotation, _ in histories)
    for annotation, revisions in histories:
        for number, revision in enumerate(revisions, start=1):
            revision.annotation, revision.number = annotation, number
            revision.is_latest = number == len(revisions)
    Revision.objects.bulk_create(revision for _, revisions in histories for revision in revisions)
    mark_disagreements({each.chain_id for each, _ in histories if each.purpose == Purpose.DATA})


@transaction.atomic(savepoint=False)
def add_revision(annotation: Annotation, revision: Revision, *, state: State) -> None:
    """Follow the latest revision with another. The caller holds the question's lock."""
    revision.annotation, revision.number = annotation, annotation.latest.number + 1
    # What a model wrote may live on in it, whoever revises.
    revision.assisted |= annotation.latest.assisted
    annotation.revisions.filter(is_latest=True).update(is_latest=False)
    revision.save()
    _copy_from_latest(annotation, revision)
    annotation.state = state
    annotation.save(update_fields=["error_types", "flags", "assisted", "state"])


def mark_disagreements(chains: Collection[int]) -> None:
    """Note, for the review queue, where first judgements of a chain differ in their types."""
    firsts = Revision.objects.filter(annotation__chain__in=chains, number=1).values_list(
        *("annotation", "annotation__chain", "annotation__disagrees", "annotation__purpose"),
        *("annotation__state", "saw_reference", "error_types"),
    )
    rows = []
    for pk, chain, disagrees, purpose, state, saw_reference, types in firsts:
        # Returned work stays in, since its first judgement will be the same when it comes back.
        is_blind = purpose == Purpose.DATA and state != State.REJECTED and not saw_reference
        rows.append((pk, chain, disagrees, tuple(types) if is_blind else None))
    # Compared here: as a self-join, a batch takes PostgreSQL minutes if its statistics are stale.
    distinct = {(chain, types) for _, chain, _, types in rows if types is not None}
    judgements = Counter(chain for chain, _ in distinct)
    outdated = [
        pk
        for pk, chain, disagrees, types in rows
        if disagrees != (types is not None and judgements[chain] > 1)
    ]
    if outdated:
        Annotation.objects.filter(pk__in=outdated).update(disagrees=~F("disagrees"))


def recompute_flags(question: Question) -> None:
    """Judge every revision against the question's reference as it is now."""
    revisions = Revision.objects.filter(annotation__chain__question=question)
    for revision in revisions.select_related("annotation__chain__question"):
        case = case_of(question.project, revision.annotation.chain, revision.content)
        failed = {check.id for check in run_checks(case)}
        revision.flags = sorted(set(revision.flags) - REFERENCE_CHECKS | failed & REFERENCE_CHECKS)
        revision.save(update_fields=["flags"])
        if revision.is_latest:
            Annotation.objects.filter(pk=revision.annotation_id).update(flags=revision.flags)


def _copy_from_latest(annotation: Annotation, latest: Revision) -> None:
    annotation.latest = latest
    annotation.error_types, annotation.flags = latest.error_types, latest.flags
    annotation.assisted = latest.assisted


def lock_questions(ids: Collection[int]) -> None:
    questions = Question.objects.filter(pk__in=ids).order_by("pk")
    list(questions.select_for_update(no_key=True).values_list("pk"))


def load_latest(annotations: Iterable[Annotation | None]) -> None:
    """Give these their `latest` revisions in one query."""
    waiting = [annotation for annotation in annotations if annotation]
    latest = Revision.objects.filter(annotation__in=waiting, is_latest=True).defer("search_text")
    by_annotation = {revision.annotation_id: revision for revision in latest}
    for annotation in waiting:
        annotation.latest = by_annotation[annotation.pk]
        annotation.latest.annotation = annotation
    lacking = [annotation for annotation in waiting if annotation.latest.lacks_text]
    prefetch_related_objects(lacking, "project", "chain__question")
