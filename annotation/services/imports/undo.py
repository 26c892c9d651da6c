"""Undoing an import: removing what it added and restoring what it changed, a batch at a time."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import User
from annotation.formats.readers.report import Findings
from annotation.formats.readers.rows import quoted
from annotation.models.annotations import Annotation, Revision
from annotation.models.editor import Draft
from annotation.models.imports import Import, StoredBatch
from annotation.models.projects import Project
from annotation.models.questions import Chain, Question, QuestionVersion
from annotation.models.review import ReferenceChange, Review
from annotation.models.rounds import Assignment
from annotation.models.search_index import purge_deleted_text
from annotation.rules.wording import counted
from annotation.services.annotations.writes import lock_questions, mark_disagreements
from annotation.services.assignments import remove_assignments
from annotation.services.log import Kind, record
from annotation.services.questions import complete_question
from annotation.services.webhooks.events import announce_filled_rounds
from jobs.attempts import Attempt
from jobs.models import ACTIVE, JobState, Queue
from jobs.services import start_job, take_over
from refusals import Refusal

ROWS_IN_A_REFUSAL = 20


def latest_import(project: Project) -> Import:
    """The last one that stored its file, or began to, and has not been undone."""
    standing = project.imports.filter(undone_at=None).select_related("job").order_by("-pk")
    for each in standing:
        if each.has_stored or (each.job.is_active and not each.options.dry_run):
            return each
    raise Refusal("This project has no import left to undo.")


def start_undo(imported: Import, *, by: User | None, in_foreground: bool = False) -> None:
    """Start the job that undoes an import, as `imported.undo_job`, or refuse and change nothing."""
    _check_state(imported)
    obstacles = Obstacles(imported)
    for batch in imported.batches.order_by("pk").iterator(chunk_size=1):
        obstacles.look_at(batch)
    obstacles.refuse("Nothing was undone")

    with transaction.atomic():
        imported.refresh_from_db(from_queryset=Import.objects.select_for_update(no_key=True))
        if imported.undo_job and imported.undo_job.state != JobState.DONE:
            take_over(imported.undo_job, in_foreground=in_foreground)
        elif not imported.undone_at:
            earlier = imported.undo_job
            imported.undo_job = start_job(
                kind="undo", queue=Queue.CPU, by=by, in_foreground=in_foreground
            )
            imported.save(update_fields=["undo_job"])
            if earlier:
                earlier.delete()


def _check_state(imported: Import) -> None:
    if imported.undone_at:
        raise Refusal(f"Import {imported.pk} has been undone already.")
    if imported.job.is_active:
        raise Refusal(f"Import {imported.pk} has not ended. Wait for it, or cancel it.")
    if not imported.has_stored:
        raise Refusal(f"Import {imported.pk} stored nothing, so there is nothing to undo.")
    if not imported.is_recorded:
        raise Refusal(
            f"Import {imported.pk} was made by release 1.0.0, which did not record what an import "
            "stored. Archive its questions or chains instead."
        )


def run_undo(attempt: Attempt) -> None:
    imported = Import.objects.get(undo_job=attempt.job)
    project = imported.project
    assert project
    _check_state(imported)
    attempt.begin("Removing what the import stored")
    obstacles = Obstacles(imported)
    done, total = 0, sum(map(_size_of, imported.batches.iterator(chunk_size=1)))
    # A question is counted as restored once, and not at all if it is to be removed.
    uncounted = set(obstacles.added_questions)
    # Backwards, since a later batch may have added to an earlier one's questions.
    for pk in list(imported.batches.order_by("-pk").values_list("pk", flat=True)):
        attempt.report(done, total)
        with transaction.atomic():
            project.lock()
            attempt.check()
            batch = imported.batches.get(pk=pk)
            lock_questions(_questions_of(batch))
            obstacles.look_at(batch)
            obstacles.refuse("The undo has stopped")
            removed = Counter(imported.removed) + _undo(project, batch)
            removed["restored"] += len(restored := set(batch.changed_questions) - uncounted)
            uncounted |= restored
            imported.removed = dict(removed)
            imported.save(update_fields=["removed"])
        done += _size_of(batch)
    purge_deleted_text()
    with attempt.finishing():
        imported.undone_at = timezone.now()
        imported.save(update_fields=["undone_at"])
        attempt.log(imported.undo_summary)
        text = f"Undid import {imported.pk}, of “{imported}”. {imported.undo_summary}"
        record(project, Kind.DELETION, text.removesuffix("."), by=attempt.job.created_by)
        announce_filled_rounds(project)


def _size_of(batch: StoredBatch) -> int:
    return sum(map(len, (batch.questions, batch.changes, batch.chains, batch.annotations)))


def _questions_of(batch: StoredBatch) -> set[int]:
    of_chains = Chain.objects.filter(pk__in=batch.chains).values_list("question", flat=True)
    annotated = Annotation.objects.filter(pk__in=batch.annotations)
    of_annotations = annotated.values_list("chain__question", flat=True)
    return {*batch.questions, *batch.changed_questions, *of_chains, *of_annotations}


def _undo(project: Project, batch: StoredBatch) -> Counter[str]:
    annotations = Annotation.objects.filter(pk__in=batch.annotations)
    judged = set(annotations.values_list("chain", flat=True)).difference(batch.chains)
    remove_assignments(Assignment.objects.filter(chain__in=batch.chains))
    counts = Counter(
        annotations=_delete(annotations),
        chains=_delete(Chain.objects.filter(pk__in=batch.chains)),
        questions=_delete(Question.objects.filter(pk__in=batch.questions)),
    )
    mark_disagreements(judged)
    changed = project.questions.in_bulk(batch.changed_questions)
    for pk, fields in reversed(batch.changes):
        if pk in changed:
            complete_question(changed[pk], fields)

    project.annotators.filter(pk__in=batch.annotators, user=None, annotations=None).delete()
    for each in project.error_types.filter(key__in=batch.error_types):
        marked = Revision.objects.filter(annotation__project=project, error_types__has=each.key)
        accepted = project.gold_items.filter(acceptable_types__has=each.key)
        suggested = project.suggesters.filter(suggestions__error_types__has=each.key)
        if not (marked.exists() or accepted.exists() or suggested.exists()):
            each.delete()
    batch.delete()
    return counts


def _delete(rows: QuerySet[Any]) -> int:
    _, counts = rows.only("pk").delete()
    return counts.get(rows.model._meta.label, 0)


class Obstacles:
    """The rows of an import that cannot be taken back, since something else now rests on them."""

    def __init__(self, imported: Import) -> None:
        self._found = Findings()
        self._named: set[int] = set()
        self._chains: set[int] = set()
        self._annotations: set[int] = set()
        self.added_questions: set[int] = set()
        for batch in imported.batches.defer("changes").iterator(chunk_size=1):
            self.added_questions.update(batch.questions)
            self._chains.update(batch.chains)
            self._annotations.update(batch.annotations)
        self._changed_later: dict[int, int] = {}
        others = StoredBatch.objects.filter(of__project=imported.project).exclude(of=imported)
        later = others.filter(pk__gt=min(imported.batches.values_list("pk", flat=True), default=0))
        for other, changes in later.values_list("of", "changes").iterator(chunk_size=1):
            self._changed_later |= {pk: other for pk, _ in changes}

    def look_at(self, batch: StoredBatch) -> None:
        reasons: dict[int, str] = {}
        for question, reason in self._reasons(batch):
            if question not in self._named:
                reasons.setdefault(question, reason)
        self._named.update(reasons)
        questions = Question.objects.filter(pk__in=reasons).order_by("pk")
        for pk, name, text in questions.values_list("pk", "external_id", "text"):
            named = f"Question {pk} (id {quoted(name)})" if name else f"Question {pk}"
            self._found.add(f"{named}, {quoted(text)}: {reasons[pk]}.")

    def refuse(self, outcome: str) -> None:
        if self._named:
            heading = (
                f"{outcome}: {counted(len(self._named), 'question')} of this import would lose "
                "later work. You can archive questions and chains instead."
            )
            raise Refusal("\n".join([heading, *self._found.lines(ROWS_IN_A_REFUSAL)]))

    def _reasons(self, batch: StoredBatch) -> Iterator[tuple[int, str]]:
        since, touched = batch.created_at, [*batch.questions, *batch.changed_questions]
        added = Question.objects.filter(pk__in=batch.questions)
        chains = Chain.objects.filter(pk__in=batch.chains)
        annotations = Annotation.objects.filter(pk__in=batch.annotations)
        written = Revision.objects.filter(created_at__gt=since).exclude(
            author=None, annotation__round=None
        )
        reviewed = Q(Exists(Review.objects.filter(revision__annotation=OuterRef("pk"))))
        cited = Q(notes__isnull=False) | Q(revisions__examples__isnull=False)
        cited |= Q(revisions__gold_items__isnull=False)
        typed = Draft.objects.filter(chain__in=batch.chains, work__isnull=False)
        generating = added.filter(generation_items__generation__job__state__in=ACTIVE)
        edits = QuestionVersion.objects.filter(question__in=touched)
        settled = ReferenceChange.objects.filter(question__in=touched, created_at__gt=since)

        others = Annotation.objects.filter(chain__in=batch.chains)
        for pk, question, round in others.values_list("pk", "chain__question", "round"):
            if pk not in self._annotations:
                yield question, "it has been annotated" if round else "it has a later annotation"
        for rows, path, reason in [
            (annotations.filter(reviewed), "chain__question", "a lead has reviewed an annotation"),
            (annotations.filter(cited), "chain__question", "a lead has used an annotation"),
            (typed, "chain__question", "someone is annotating it"),
            (chains.filter(skips__isnull=False), "question", "an annotator has skipped a chain"),
            (
                written.filter(annotation__chain__question__in=batch.changed_questions),
                "annotation__chain__question",
                "it has been annotated since the import changed it",
            ),
            (edits.filter(replaced_at__gt=since), "question", "a lead has edited it"),
            (settled, "question", "a lead has changed its reference"),
            (added.filter(was_trained_on=True), "pk", "a model has learned from it"),
            (added.filter(trials__isnull=False), "pk", "an evaluation has used it"),
            (chains.filter(trials__isnull=False), "question", "an evaluation has used a chain"),
            (generating, "pk", "a model is answering it"),
        ]:
            yield from ((pk, reason) for pk in _values(rows, path))
        for pk, question in Chain.objects.filter(question__in=batch.questions).values_list(
            "pk", "question"
        ):
            if pk not in self._chains:
                yield question, "it has a chain that was generated or imported later"
        for pk in self._changed_later.keys() & touched:
            yield pk, f"import {self._changed_later[pk]} has added to it, so undo that first"


def _values(rows: Any, path: str) -> Collection[int]:
    return set(rows.values_list(path, flat=True))
