"""Which methods a base model and each kind of run take to a trial."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from annotation.formats.records import ChainRecord, Record
from annotation.questions.models import Split
from generation.catalogue import UsableModel, find_model
from generation.engines.loading import engine_for
from generation.folders import own_template
from training.evaluation import methods
from training.evaluation.reasoner import Reasoner, read_verdict
from training.evaluation.scoring import BASELINE
from training.examples import NO_ERROR, Method, Pair, Task, training_pairs
from training.models import CLEAN, FLAWED, Evaluation, Trial

# Worked verdicts are drawn from this many of the shortest, so that four fit in a prompt.
SHORTEST = 20

# A method's name, its answer, and the texts that led to it.
Said = Iterator[tuple[str, str | None, list[str]]]


class Contestant(ABC):
    # The method that it has in both kinds of trial.
    name: str

    def __init__(self, evaluation: Evaluation, announce: Callable[[str], None]) -> None:
        self.evaluation, self.announce = evaluation, announce
        self.run, self.project, self.config = evaluation.run, evaluation.project, evaluation.config

    def take(self, trial: Trial) -> Said:
        question = trial.as_record()
        return (
            self.judge(question, question.chain) if question.chain else self.answer(question, trial)
        )

    @abstractmethod
    def answer(self, question: Record, trial: Trial) -> Said: ...

    @abstractmethod
    def judge(self, question: Record, chain: ChainRecord) -> Said: ...

    @cached_property
    def model(self) -> Reasoner:
        return self._load(UsableModel(self.run.model_name, stored_folder=self.run.folder))

    def _load(self, model: UsableModel) -> Reasoner:
        engine = engine_for(model, announce=self.announce)
        self.announce(f"Asking {model.name}")
        return Reasoner(engine, self.project.kind, list(self.project.types))

    def _verdict(self, reply: str) -> tuple[str, str | None, list[str]]:
        has_error = read_verdict(reply, self.project.types)
        return self.name, {True: FLAWED, False: CLEAN, None: None}[has_error], [reply]


class Baselines(Contestant):
    """No model at all, and the run's base model with worked examples."""

    name = BASELINE

    def answer(self, question: Record, trial: Trial) -> Said:
        yield "majority", self._majority.answer(question), []
        chain = self.model.answer(question)
        yield self.name, chain.answer, [chain.text]

    def judge(self, question: Record, chain: ChainRecord) -> Said:
        yield "always_error", FLAWED, []
        yield self._verdict(*self.model.verdicts(question, [chain]))

    @cached_property
    def model(self) -> Reasoner:
        base, prompt = find_model(self.project, self.run.base_model), self.evaluation.prompt
        return replace(
            self._load(replace(base, revision=self.run.base_revision or base.revision)),
            template=own_template(base) or prompt.template,
            worked_answers=prompt.worked_examples,
            worked_verdicts=self._worked_verdicts(),
        )

    @cached_property
    def _majority(self) -> methods.Majority:
        questions = self.project.questions.filter(split=Split.TRAIN).exclude(reference="")
        return methods.Majority(list(questions.order_by("pk").values_list("reference", "choices")))

    def _worked_verdicts(self) -> list[Pair]:
        """Two flawed and two clean chains that the run trained on, in turn."""
        held_out = set(
            self.project.questions.filter(split=Split.TEST).values_list("text", flat=True)
        )
        records = (each for each in self.run.snapshot.records() if each.question not in held_out)
        pairs = [
            each
            for each in training_pairs(records, Method.MULTITASK)
            if each.task == Task.ERROR_TYPES
        ]
        pairs.sort(key=lambda pair: len(pair.prompt))
        drawn = []
        for is_clean in (False, True):
            shortest = [pair for pair in pairs if (pair.target == NO_ERROR) == is_clean][:SHORTEST]
            drawn.append(random.Random(self.config.seed).sample(shortest, min(len(shortest), 2)))
        return [kind[turn] for turn in range(2) for kind in drawn if turn < len(kind)]


class Multitask(Contestant):
    name = "multitask"

    def answer(self, question: Record, trial: Trial) -> Said:
        model, config = self.model, self.config
        chain = model.answer(question)
        yield self.name, chain.answer, [chain.text]
        # A seed for each question, or all would be sampled with the same run of luck.
        seed = random.Random(f"{config.seed} {question.question}").getrandbits(31)
        samples = model.sample(question, config.samples, seed=seed)
        plain = methods.self_consistency(model, question, samples)
        yield "self_consistency", plain, [each.text for each in samples]
        weighted = methods.weighted_self_consistency(model, question, samples, weight=config.weight)
        yield "weighted_self_consistency", weighted, []

    def judge(self, question: Record, chain: ChainRecord) -> Said:
        yield self._verdict(*self.model.verdicts(question, [chain]))


class Refinement(Contestant):
    name = "refinement"

    def answer(self, question: Record, trial: Trial) -> Said:
        start = self.model.read_chain(question, trial.outputs[BASELINE]["texts"][0])
        trace = methods.refinement(self.model, question, start, rounds=self.config.rounds)
        yield self.name, trace[-1].answer, [each.text for each in trace]

    def judge(self, question: Record, chain: ChainRecord) -> Said:
        yield self._verdict(self.model.revision(question, chain))


def fine_tuned(evaluation: Evaluation, announce: Callable[[str], None]) -> Contestant:
    kind = Multitask if evaluation.run.method == Method.MULTITASK else Refinement
    return kind(evaluation, announce)
