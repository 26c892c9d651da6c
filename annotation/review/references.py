"""Changing a reference, and settling the disputes about it."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from accounts.refusal import Refusal
from annotation.annotations.models import Dispute
from annotation.annotations.writing import recompute_flags
from annotation.gold.vouching import retire_contradicted
from annotation.notes.models import Note
from annotation.notes.sending import can_be_told, send_note
from annotation.questions.models import Question
from annotation.templatetags.wording import as_answer
from annotation.text.answers import read_answer, same_answer


@dataclass(frozen=True)
class Settlement:
    reference: str
    is_changed: bool
    retired_gold: int

    @property
    def outcome(self) -> str:
        verb = "is now" if self.is_changed else "stays"
        return f"The reference {verb} {as_answer(self.reference)}."


@transaction.atomic
def settle_reference(question: Question, *, reference: str, reason: str, by: User) -> Settlement:
    """Keep or change the reference, and tell those who disputed it."""
    question.refresh_from_db(from_queryset=Question.objects.select_for_update(no_key=True))
    project = question.project
    if (new := read_answer(reference, project.kind, question.choices)) is None:
        raise Refusal(f"“{reference}” is not an answer to this question.")
    is_changed = not same_answer(new, question.reference, project.kind, question.choices)
    if is_changed:
        question.reference_changes.create(old=question.reference, new=new, reason=reason, lead=by)
        question.reference = new
        question.save(update_fields=["reference"])
        recompute_flags(question)
    retired = retire_contradicted(question) if is_changed else 0
    settlement = Settlement(question.reference, is_changed, retired)

    # The project may have stopped showing references since the dispute was made.
    outcome = f"{settlement.outcome} {reason}" if project.reveals_reference else ""
    for dispute in Dispute.objects.filter(annotation__chain__question=question, settled_at=None):
        dispute.settled_at, dispute.settled_by = timezone.now(), by
        dispute.save(update_fields=["settled_at", "settled_by"])
        about = dispute.annotation
        if can_be_told(about.annotator):
            note = Note(project=project, annotator=about.annotator, annotation=about)
            note.text = f"Your dispute is settled. {outcome}".strip()
            send_note(note, by=by)
    return settlement
