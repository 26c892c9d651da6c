"""What each model says to a batch of trials, method by method."""

import random
from collections.abc import Sequence

from training.evaluation import methods
from training.evaluation.config import EvaluationConfig
from training.evaluation.figures import BASELINE, Output
from training.evaluation.reasoner import Reasoner
from training.models import CLEAN, FLAWED, Trial

# For each trial, each method's output.
Said = list[dict[str, Output]]


def as_verdict(has_error: bool | None) -> str | None:
    return {True: FLAWED, False: CLEAN, None: None}[has_error]


def judge(model: Reasoner, trials: Sequence[Trial], *, name: str, writes: bool = True) -> Said:
    """Unless it writes its verdicts, they wait for the threshold."""
    answered = [trial.as_answered() for trial in trials]
    chances = model.chances_of_error(answered)
    outputs = [Output(answer=None, texts=[], probability=chance) for chance in chances]
    if writes:
        for output, reply in zip(outputs, model.verdicts(answered), strict=True):
            output["answer"], output["texts"] = as_verdict(model.read_verdict(reply)), [reply]
    return [{name: output} for output in outputs]


def answer(model: Reasoner, trials: Sequence[Trial], *, name: str) -> Said:
    chains = model.answer([trial.as_question() for trial in trials])
    return [{name: Output(answer=chain.answer, texts=[chain.text])} for chain in chains]


def vote(model: Reasoner, trials: Sequence[Trial], *, config: EvaluationConfig) -> Said:
    questions = [trial.as_question() for trial in trials]
    # A seed for each batch, or all would be sampled with the same run of luck.
    seed = random.Random(f"{config.seed} {questions[0].question}").getrandbits(30)
    return [
        {"self_consistency": Output(answer=methods.self_consistency(votes), texts=[], votes=votes)}
        for votes in methods.cast_votes(model, questions, samples=config.samples, seed=seed)
    ]


def refine(model: Reasoner, trials: Sequence[Trial], *, config: EvaluationConfig) -> Said:
    questions = [trial.as_question() for trial in trials]
    firsts = map(model.read_chain, questions, [t.outputs[BASELINE]["texts"][0] for t in trials])
    starts = list(zip(questions, firsts, strict=True))
    return [
        {"refinement": Output(answer=trace[-1].answer, texts=[each.text for each in trace])}
        for trace in methods.refinement(model, starts, rounds=config.rounds)
    ]
