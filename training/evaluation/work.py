"""The job: the base model on every trial, then the fine-tuned one, then the figures."""

from collections.abc import Sequence

from annotation.text.counts import counted
from jobs.attempts import Attempt
from training.evaluation.contestants import Baselines, Contestant, fine_tuned
from training.evaluation.scoring import Output, score
from training.models import Trial


def run_evaluation(attempt: Attempt) -> None:
    evaluation = attempt.job.evaluation
    trials = list(evaluation.trials.select_related("question", "chain").order_by("pk"))
    if leaked := evaluation.leaked_count:
        attempt.log(f"Left out, as training has them too: {counted(leaked, 'test question')}.")

    # One after the other, so that only one model is in memory.
    _put(trials, attempt, Baselines(evaluation, attempt.begin), done=0)
    _put(trials, attempt, fine_tuned(evaluation, attempt.begin), done=len(trials))

    answered = [(each.expected, each.outputs) for each in trials if each.chain is None]
    judged = [(each.expected, each.outputs) for each in trials if each.chain]
    evaluation.report = {
        "answers": score(answered, noun="question"),
        "error_detection": score(judged, noun="annotation", balanced=True),
    }
    with attempt.finishing():
        evaluation.save(update_fields=["report"])


def _put(trials: Sequence[Trial], attempt: Attempt, contestant: Contestant, *, done: int) -> None:
    """Each trial is stored as it ends, so a job that is tried again does only the rest."""
    for number, trial in enumerate(trials, start=done + 1):
        if contestant.name not in trial.outputs:
            question = trial.as_record()
            key = contestant.model.key
            for method, answer, texts in contestant.take(trial):
                if trial.chain:
                    is_right = answer == trial.expected
                else:
                    is_right = key(question, answer) == key(question, trial.expected)
                trial.outputs[method] = Output(answer=answer, is_right=is_right, texts=texts)
            attempt.check()
            trial.save(update_fields=["outputs"])
        attempt.report(number, 2 * len(trials))
