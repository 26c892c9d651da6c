"""Archiving questions and chains. They keep all their work, and stay out of anything new."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from annotation.models.gold import GoldItem
from annotation.models.projects import Project
from annotation.models.questions import Chain, Question
from annotation.models.rounds import Assignment, Round
from annotation.rules.wording import counted
from annotation.services.annotations.writes import lock_questions
from annotation.services.assignments import remove_assignments
from annotation.services.log import Kind, record
from annotation.services.review.retirement import retire_gold
from annotation.services.webhooks.events import announce_filled_rounds
from jobs.table_statistics import renew_statistics
from refusals import Refusal

BATCH_SIZE = 1_000


@transaction.atomic
def archive_questions(project: Project, questions: QuerySet[Question], *, by: User | None) -> int:
    """Archive these with their chains, and return how many were not archived already."""
    project.lock()
    count = 0
    for ids in _batches(questions.filter(project=project, is_archived=False)):
        lock_questions(ids)
        count += Question.objects.filter(pk__in=ids).update(is_archived=True)
        chains = Chain.objects.filter(question__in=ids)
        chains.update(is_archived=True)
        _stop_serving(chains, by)
    announce_filled_rounds(project)
    return _wind_up(project, "Archived", count, "question", by)


@transaction.atomic
def restore_questions(project: Project, questions: QuerySet[Question], *, by: User | None) -> int:
    """Their chains come back too, but for those that were archived by themselves."""
    project.lock()
    count = 0
    for ids in _batches(questions.filter(project=project, is_archived=True)):
        count += Question.objects.filter(pk__in=ids).update(is_archived=False)
        Chain.objects.filter(question__in=ids, is_archived_alone=False).update(is_archived=False)
    return _wind_up(project, "Restored", count, "question", by)


@transaction.atomic
def archive_chains(project: Project, chains: QuerySet[Chain], *, by: User | None) -> int:
    project.lock()
    count = 0
    for ids in _batches(chains.filter(project=project, is_archived=False)):
        batch = Chain.objects.filter(pk__in=ids)
        lock_questions(list(batch.values_list("question", flat=True)))
        count += batch.update(is_archived=True, is_archived_alone=True)
        _stop_serving(batch, by)
    announce_filled_rounds(project)
    return _wind_up(project, "Archived", count, "chain", by)


@transaction.atomic
def restore_chains(project: Project, chains: QuerySet[Chain], *, by: User | None) -> int:
    """A chain stays archived for as long as its question is."""
    project.lock()
    archived, count = chains.filter(project=project, is_archived=True), 0
    for ids in _batches(archived.filter(question__is_archived=False)):
        count += Chain.objects.filter(pk__in=ids).update(is_archived=False, is_archived_alone=False)
    if not count and archived.exists():
        raise Refusal("A chain is archived while its question is. Restore the question first.")
    return _wind_up(project, "Restored", count, "chain", by)


ACTIONS: dict[tuple[str, str], Callable[..., int]] = {
    ("question", "archive"): archive_questions,
    ("question", "restore"): restore_questions,
    ("chain", "archive"): archive_chains,
    ("chain", "restore"): restore_chains,
}


def _batches(rows: QuerySet[Any]) -> Iterator[list[int]]:
    ids = list(rows.order_by("pk").values_list("pk", flat=True))
    return (ids[start : start + BATCH_SIZE] for start in range(0, len(ids), BATCH_SIZE))


def _stop_serving(chains: QuerySet[Chain], by: User | None) -> None:
    for item in GoldItem.objects.filter(chain__in=chains, is_retired=False).order_by("pk"):
        retire_gold(item.revision.annotation, why="Its chain was archived.", by=by)
    waiting = Assignment.objects.filter(chain__in=chains, is_done=False)
    remove_assignments(waiting.exclude(round__state=Round.State.CLOSED))


def _wind_up(project: Project, verb: str, count: int, noun: str, by: User | None) -> int:
    if count:
        record(project, Kind.DELETION, f"{verb} {counted(count, noun)}", by=by)
    renew_statistics(Question, Chain, Assignment, rows=count)
    return count
