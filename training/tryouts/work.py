"""The job: one question in, the model's chain and its own opinion of it out."""

from accounts.refusal import Refusal
from annotation.formats.records import Record
from generation.prompt_versions import current_prompt
from jobs.attempts import Attempt
from training.evaluation.config import EvaluationConfig
from training.evaluation.loading import base_reasoner, trained_reasoner
from training.evaluation.methods import refinement


def run_tryout(attempt: Attempt) -> None:
    tryout = attempt.job.tryout
    run, question = tryout.run, Record(question=tryout.question, choices=tryout.choices)
    if run.writes_chains:
        model = trained_reasoner(run, attempt.begin)
        trace = model.answer([question])
    else:
        prompt = current_prompt(run.project)
        [start] = base_reasoner(run, prompt, attempt.begin).answer([question])
        model = trained_reasoner(run, attempt.begin)
        [trace] = refinement(model, [(question, start)], rounds=EvaluationConfig.rounds)
    if not any(chain.text for chain in trace):
        raise Refusal("The model wrote nothing. The question may be too long for it.")

    chances = model.chances_of_error([(question, chain) for chain in trace])
    tryout.chains = [
        chain.model_dump(include={"text", "answer", "steps"}) | {"probability": chance}
        for chain, chance in zip(trace, chances, strict=True)
    ]
    with attempt.finishing():
        tryout.save(update_fields=["chains"])
