"""The one way in for annotations and their revisions."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, TextField

from annotation.annotations.checks import REFERENCE_CHECKS, Case, run_checks
from annotation.annotations.content import Content
from annotation.annotations.models import COUNTING, Annotation, Revision, State
from annotation.prepared import prepared
from annotation.projects.models import Project
from annotation.questions.models import Chain, Question
from annotation.rounds.models import Purpose
from annotation.text.fingerprints import folded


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
        wants_subquestions=project.wants_subquestions,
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
def add_annotations(histories: Sequence[tuple[Annotation, Sequence[Revision]]]) -> None:
    """Store new annotations, each with its revisions from the first to the latest."""
    for annotation, revisions in histories:
        _mirror(annotation, revisions[-1])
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
    annotation.revisions.filter(is_latest=True).update(is_latest=False)
    revision.save()
    _mirror(annotation, revision)
    annotation.state = state
    annotation.save(update_fields=["error_types", "flags", "state"])


def mark_disagreements(chains: Collection[int]) -> None:
    """Note, for the review queue, where first judgements of a chain differ in their types."""
    is_one = len(chains) == 1
    rows = _judgements_of_chain(*chains) if is_one else list(_judgements(Q(chain__in=chains)))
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


def _judgements(which: Q) -> QuerySet[Annotation, tuple[int, int, bool, Any]]:
    # Returned work stays in, since its first judgement will be the same when it comes back.
    blind = Revision.objects.blind(states=[*COUNTING, State.RETURNED])
    first = Subquery(blind.filter(annotation=OuterRef("pk")).values("error_types"), TextField())
    return Annotation.objects.filter(which).values_list("pk", "chain", "disagrees", first)


@prepared
def _judgements_of_chain(chain: int) -> QuerySet[Annotation, tuple[int, int, bool, Any]]:
    return _judgements(Q(chain=chain))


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


def _mirror(annotation: Annotation, latest: Revision) -> None:
    annotation.latest = latest
    annotation.error_types, annotation.flags = latest.error_types, latest.flags
