"""The one way in for annotations and their revisions."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import transaction

from annotation.annotations.checks import Case
from annotation.annotations.content import Content
from annotation.annotations.models import Annotation, Revision
from annotation.projects.models import Project
from annotation.questions.models import Chain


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
        **fields,
    )


@transaction.atomic(savepoint=False)
def add_annotations(histories: Sequence[tuple[Annotation, Sequence[Revision]]]) -> None:
    """Store new annotations, each with its revisions from the first to the latest."""
    Annotation.objects.bulk_create(annotation for annotation, _ in histories)
    for annotation, revisions in histories:
        for number, revision in enumerate(revisions, start=1):
            revision.annotation, revision.number = annotation, number
            revision.is_latest = number == len(revisions)
        annotation.latest = revisions[-1]
    Revision.objects.bulk_create(revision for _, revisions in histories for revision in revisions)


@transaction.atomic(savepoint=False)
def add_revision(annotation: Annotation, revision: Revision) -> None:
    """Follow the latest revision with another. The caller holds the annotation's row lock."""
    revision.annotation, revision.number = annotation, annotation.latest.number + 1
    annotation.revisions.filter(is_latest=True).update(is_latest=False)
    revision.save()
    annotation.latest = revision
