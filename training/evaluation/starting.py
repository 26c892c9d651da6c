"""Choosing what an evaluation asks. It is fixed at the start, so later edits don't reach it."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from accounts.models import User
from accounts.refusal import Refusal
from annotation.annotations.models import Annotation
from annotation.questions.leaks import leaked_ids
from annotation.questions.models import Split
from annotation.text.counts import counted
from generation.prompt_versions import current_prompt
from jobs.lifecycle import start_job
from jobs.models import Queue
from training.evaluation.config import EvaluationConfig
from training.models import CLEAN, FLAWED, Evaluation, Run, Trial


@transaction.atomic
def start_evaluation(
    *,
    run: Run,
    config: EvaluationConfig | None = None,
    limit: int | None = None,
    by: User | None,
    in_foreground: bool = False,
) -> Evaluation:
    """Measure a run on the test split, less the questions that repeat a training one."""
    if not run.folder:
        raise Refusal(f"{run} has made no model yet, so there is nothing to evaluate.")
    leaked = leaked_ids(run.project)
    trials = [
        trial
        for candidates in (_questions(run), _annotated_chains(run))
        for trial in [each for each in candidates if each.question_id not in leaked][:limit]
    ]
    if not trials:
        leaks = f" It leaves out {counted(len(leaked), 'leaked question')}." if leaked else ""
        raise Refusal(
            f"Evaluation needs test questions with a reference or an annotation.{leaks} "
            "Import a test split, or hold one out before you train."
        )
    evaluation = run.evaluations.create(
        project=run.project,
        prompt=current_prompt(run.project),
        settings=asdict(config or EvaluationConfig()),
        leaked_count=len(leaked),
        job=start_job(kind="evaluation", queue=Queue.GPU, by=by, in_foreground=in_foreground),
    )
    for trial in trials:
        trial.evaluation = evaluation
    Trial.objects.bulk_create(trials, batch_size=5_000)
    return evaluation


def _questions(run: Run) -> list[Trial]:
    """In the order of their hashes, so that a limit takes a fair sample, and always the same."""
    questions = run.project.questions.filter(split=Split.TEST).exclude(reference="")
    rows = questions.order_by("fingerprint").values_list("pk", "reference")
    return [Trial(question_id=pk, expected=reference) for pk, reference in rows]


def _annotated_chains(run: Run) -> list[Trial]:
    """A chain's final annotation where a lead chose one, else each that counts."""
    has_final = Exists(Annotation.objects.filter(chain=OuterRef("chain"), is_final=True))
    annotations = run.project.annotations.counting().filter(
        Q(is_final=True) | ~has_final, chain__question__split=Split.TEST
    )
    in_order = annotations.order_by("chain__question__fingerprint", "pk")
    return [
        Trial(question_id=question, chain_id=chain, expected=FLAWED if types else CLEAN)
        for question, chain, types in in_order.values_list(
            "chain__question", "chain", "error_types"
        )
    ]
