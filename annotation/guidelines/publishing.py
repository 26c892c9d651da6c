"""Each change to the guidelines is a new version, which rounds that are not closed then follow."""

from collections.abc import Iterable

from django.db import transaction

from accounts.models import User
from accounts.refusal import Refusal
from annotation.annotations.models import Annotation
from annotation.guidelines.models import Example, Guidelines
from annotation.guidelines.showing import check_can_show
from annotation.projects.models import Annotator, Project
from annotation.rounds.models import Round


@transaction.atomic
def publish(project: Project, *, text: str, summary: str, based_on: int, by: User) -> Guidelines:
    current = _lock(project)
    # A browser sends its line ends as CRLF, which would make every line a change.
    text = text.replace("\r\n", "\n")
    if not text.strip():
        raise Refusal("The guidelines cannot be empty.")
    # A pin since then has left the text as it was, and is no conflict.
    if not project.guidelines.filter(number=based_on, text=current.text).exists():
        raise Refusal(
            f"Version {current.number} was published while you wrote. Read it in another tab and "
            "take over its changes. Publishing again replaces it with your text."
        )
    if text.strip() == current.text.strip():
        raise Refusal("The text has not changed.")
    return _follow(current, text, current.examples.all(), summary, by)


@transaction.atomic
def pin(annotation: Annotation, *, comment: str, by: User) -> Guidelines:
    current = _lock(annotation.project)
    check_can_show(annotation.chain)
    others = current.examples.exclude(revision__annotation=annotation)
    example = Example.objects.create(revision=annotation.latest, comment=comment)
    return _follow(current, current.text, [*others, example], "A new example.", by)


@transaction.atomic
def unpin(project: Project, example: Example, *, by: User) -> Guidelines:
    current = _lock(project)
    if not current.examples.contains(example):
        return current
    others = current.examples.exclude(pk=example.pk)
    return _follow(current, current.text, others, "An example was taken out.", by)


def mark_read(annotator: Annotator, number: int) -> None:
    Annotator.objects.filter(pk=annotator.pk, guidelines_read__lt=number).update(
        guidelines_read=number
    )


def _lock(project: Project) -> Guidelines:
    project.lock()
    return project.guidelines.latest()


def _follow(
    current: Guidelines, text: str, examples: Iterable[Example], summary: str, by: User
) -> Guidelines:
    project = current.project
    version = project.guidelines.create(
        number=current.number + 1, text=text, summary=summary, author=by
    )
    version.examples.set(examples)
    project.rounds.exclude(state=Round.State.CLOSED).update(guidelines_version=version.number)
    return version
