"""Choosing what an evaluation asks. It is fixed at the start, so later edits don't reach it."""

from collections.abc import Container
from dataclasses import asdict, replace

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from annotation.models.annotations import Annotation
from annotation.models.questions import Question, Split
from annotation.rules.wording import counted
from annotation.services.questions import leaked_ids
from generation.registry.catalogue import choose_model, find_server
from generation.services.prompts import prompt_to_use
from jobs.models import JobState, Queue
from jobs.services import start_job, take_over
from jobs.table_statistics import renew_statistics
from refusals import Refusal
from training.config import CLEAN, FLAWED, EvaluationConfig
from training.evaluation.comparison import trial_keys
from training.methods import METHODS
from training.models import Evaluation, Run, Trial
from training.services.lanes import lane_of_base, lane_of_run


@transaction.atomic
def start_evaluation(
    *,
    run: Run,
    config: EvaluationConfig | None = None,
    limit: int | None = None,
    reuse: bool = False,
    by: User | None,
    in_foreground: bool = False,
) -> Evaluation:
    """Measure a run on the test split, less the questions that repeat a training one.

    With `reuse`, an earlier evaluation of the same trials and settings is returned, or resumed.
    """
    config = config or EvaluationConfig()
    if not run.folder:
        raise Refusal(f"{run} has made no model yet, so there is nothing to evaluate.")
    config = _for_verifier(run, config)
    if config.threshold is not None and not config.by_probability:
        raise Refusal("A threshold is for judging by probability. Switch that on, or give none.")
    for name in filter(None, (config.server, config.base_server)):
        find_server(run.project, name)
    leaked = set() if config.on_validation else leaked_ids(run.project)
    trials = _validation_trials(run, config, limit)
    if not config.on_validation:
        trials += _test_trials(run, config, leaked, limit)
    elif not trials:
        raise Refusal(f"{run} has no validation set: it set none aside, or had too few questions.")

    evaluation = Evaluation(
        run=run,
        prompt=prompt_to_use(run.project),
        settings=asdict(config),
        leaked_count=len(leaked),
    )
    if reuse and (earlier := _same_as(evaluation, trials)):
        resume_evaluation(earlier, in_foreground=in_foreground)
        return earlier
    return store_evaluation(evaluation, trials, by=by, in_foreground=in_foreground)


def store_evaluation(
    evaluation: Evaluation, trials: list[Trial], *, by: User | None, in_foreground: bool
) -> Evaluation:
    """Save a new evaluation with its trials, and start its job."""
    evaluation.project, config = evaluation.run.project, evaluation.config
    only_waits = lane_of_base(evaluation.run, config.base_server)
    evaluation.job = start_job(
        kind="evaluation",
        queue=Queue.GPU,
        lane=lane_of_run(evaluation.run, config.server) if only_waits else "",
        by=by,
        in_foreground=in_foreground,
    )
    evaluation.save()
    for trial in trials:
        trial.evaluation = evaluation
    Trial.objects.bulk_create(trials, batch_size=5_000)
    renew_statistics(Trial, rows=len(trials))
    return evaluation


def resume_evaluation(evaluation: Evaluation, *, in_foreground: bool) -> None:
    """Go on from the last batch, even if a killed command has left the job "running"."""
    job = evaluation.job
    if in_foreground and job.state == JobState.RUNNING and not job.in_foreground:
        raise Refusal(f"{evaluation} is with a worker. Wait for it, or cancel it first.")
    if job.can_retry or (in_foreground and job.is_active):
        take_over(job, in_foreground=in_foreground)


def _same_as(new: Evaluation, trials: list[Trial]) -> Evaluation | None:
    """The latest such evaluation, preferably one that is done."""
    keys = [
        (trial.question_id, trial.chain_id, trial.expected)
        for trial in trials
        if trial.is_validation == new.config.on_validation
    ]
    earlier = new.run.evaluations.filter(prompt=new.prompt).select_related("job")
    same = [each for each in earlier if each.config == new.config and trial_keys(each) == keys]
    return max(same, key=lambda each: (each.job.state == JobState.DONE, each.pk), default=None)


def _for_verifier(run: Run, config: EvaluationConfig) -> EvaluationConfig:
    if not run.is_verifier:
        if config.generator:
            raise Refusal(f"A generator writes chains for a verifier, and {run} is not one.")
        return config
    if config.server:
        raise Refusal("A verifier cannot run on a server. Name a server as its generator instead.")
    generator = config.generator and choose_model(run.project, config.generator).name
    return replace(config, generator=generator, by_probability=True)


def _answers(run: Run, config: EvaluationConfig) -> bool:
    """A verifier answers only by choosing among the sampled chains."""
    return not (run.is_verifier and config.skip_votes)


def _test_trials(
    run: Run, config: EvaluationConfig, leaked: set[int], limit: int | None
) -> list[Trial]:
    held_out = run.project.questions.active().filter(split=Split.TEST)
    trials = _first(_to_answer(held_out, leaked), limit) if _answers(run, config) else []
    if METHODS[run.method].judges_chains:
        trials += _first(_to_judge(held_out, leaked), limit)
    if not trials:
        leaks = f" It leaves out {counted(len(leaked), 'leaked question')}." if leaked else ""
        needed = "a reference" + " or an annotation" * METHODS[run.method].judges_chains
        needed = needed if _answers(run, config) else "an annotation"
        raise Refusal(
            f"Evaluation needs test questions with {needed}.{leaks} "
            "Import a test split, or hold one out before you train."
        )
    return trials


def _validation_trials(run: Run, config: EvaluationConfig, limit: int | None) -> list[Trial]:
    """When measuring on the test split, include only the trials needed for tuning."""
    questions, trials = run.validation_questions.active().filter(split=Split.TRAIN), []
    method = METHODS[run.method]
    tunes_weight = method.votes and not config.skip_votes and config.weight is None
    # A verifier's run has tuned its thresholds.
    tunes_threshold = config.by_probability and config.threshold is None and not run.is_verifier
    if (config.on_validation and _answers(run, config)) or tunes_weight:
        trials += _first(_to_answer(questions), limit)
    if method.judges_chains and (config.on_validation or tunes_threshold):
        trials += _first(_to_judge(questions), limit)
    for trial in trials:
        trial.is_validation = True
    return trials


def _first(trials: list[Trial], questions: int | None) -> list[Trial]:
    """Every trial of so many questions."""
    kept = set(list(dict.fromkeys(trial.question_id for trial in trials))[:questions])
    return [trial for trial in trials if trial.question_id in kept]


def _to_answer(questions: QuerySet[Question], but: Container[int] = ()) -> list[Trial]:
    """In the order of their hashes, so that a limit takes a fair sample, and always the same."""
    rows = questions.exclude(reference="").order_by("fingerprint").values_list("pk", "reference")
    return [Trial(question_id=pk, expected=reference) for pk, reference in rows if pk not in but]


def _to_judge(questions: QuerySet[Question], but: Container[int] = ()) -> list[Trial]:
    """A chain's final annotation where a lead chose one, else each that counts."""
    has_final = Exists(Annotation.objects.filter(chain=OuterRef("chain"), is_final=True))
    annotations = Annotation.objects.counting().filter(
        Q(is_final=True) | ~has_final, chain__question__in=questions, chain__is_archived=False
    )
    latest = annotations.filter(revisions__is_latest=True)
    rows = latest.order_by("chain__question__fingerprint", "pk").values_list(
        "chain__question", "chain", "error_types", "revisions__first_wrong_step"
    )
    return [
        Trial(
            question_id=question,
            chain_id=chain,
            expected=FLAWED if types else CLEAN,
            first_wrong_step=step,
        )
        for question, chain, types, step in rows
        if question not in but
    ]
