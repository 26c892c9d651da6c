"""Accepted corrections as a prompt's worked examples."""

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from accounts.refusal import Refusal
from annotation.annotations.models import Annotation, State
from annotation.projects.models import Project
from annotation.questions.models import LabelledBy, Split
from annotation.text.fingerprints import question_fingerprint
from generation.models import Prompt
from generation.prompt_versions import current_prompt, revise_prompt
from generation.prompts import WorkedExample


def offered(project: Project) -> QuerySet[Annotation]:
    """Accepted and unflagged, of training questions that the prompt does not show yet."""
    examples = current_prompt(project).worked_examples
    shown = [question_fingerprint(each.question, each.choices) for each in examples]
    accepted = project.annotations.counting().filter(state=State.ACCEPTED, flags=[])
    return accepted.filter(chain__question__split=Split.TRAIN).exclude(
        chain__question__fingerprint__in=shown
    )


@transaction.atomic
def add_correction(annotation: Annotation, *, based_on: int, by: User | None) -> Prompt:
    """Store the prompt's next version, with this correction as its last worked example."""
    project, question = annotation.project, annotation.chain.question
    correction = annotation.latest.content.correction
    if not (correction.answer and correction.steps and offered(project).filter(pk=annotation.pk)):
        raise Refusal(
            "A worked example comes from an accepted annotation with no flag, whose correction has "
            "an answer and steps. Its question is in the train split, and not yet in the prompt."
        )
    example = WorkedExample(question.text, correction.answer, correction.steps, question.choices)
    current = current_prompt(project)
    template = current.template
    return revise_prompt(
        project=project,
        template=template if "{examples}" in template else f"{{examples}}\n\n{template}",
        examples=[*current.worked_examples, example],
        model_written=[example] if annotation.labelled_by == LabelledBy.MODEL else [],
        based_on=based_on,
        by=by,
    )
