"""An engine, asked as it was trained or prompted, with its replies read back."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from annotation.formats.records import ChainRecord, Record
from annotation.text.answers import AnswerKind, normalise_answer
from annotation.text.chains import parse_chain
from generation.engines.interface import Engine
from generation.fitting import most_that_fit
from generation.prompts import STOP_SEQUENCES, Example, render
from training.examples import ANSWER_TEMPLATE, Pair, Task, judging_prompt

CHAIN_TOKENS = 128
VERDICT_TOKENS = 32

_FLAWED = re.compile(r"\b(?:not correct|incorrect|wrong)\b")
_CLEAN = re.compile(r"\b(?:no errors?|correct)\b")
_ERROR = re.compile(r"\berrors?\b")


def read_verdict(reply: str, error_types: Iterable[str]) -> bool | None:
    """As the study scores it: whether the reply's first sentence says that there is an error."""
    said = reply.casefold().partition(".")[0]
    if _FLAWED.search(said):
        return True
    if "these errors" not in said and _CLEAN.search(said):
        return False
    names_a_type = any(key.replace("_", " ") in said for key in error_types)
    return True if names_a_type or _ERROR.search(said) else None


@dataclass(frozen=True)
class Reasoner:
    engine: Engine
    kind: AnswerKind
    error_types: Sequence[str]
    # A base model is shown worked examples. A fine-tuned one needs none.
    template: str = ANSWER_TEMPLATE
    worked_answers: Sequence[Example] = ()
    worked_verdicts: Sequence[Pair] = ()

    def key(self, question: Record, answer: str | None) -> str | None:
        return normalise_answer(answer, self.kind, question.choices)

    def answer(self, question: Record) -> ChainRecord:
        [reply] = self._replies([self._asking(question)], CHAIN_TOKENS)
        return self.read_chain(question, reply)

    def sample(self, question: Record, count: int, *, seed: int) -> list[ChainRecord]:
        replies = self._replies([self._asking(question)] * count, CHAIN_TOKENS, seed)
        return [self.read_chain(question, reply) for reply in replies]

    def verdicts(self, question: Record, chains: Sequence[ChainRecord]) -> list[str]:
        return self._replies([self._judging(question, each) for each in chains], VERDICT_TOKENS)

    def has_errors(self, question: Record, chains: Sequence[ChainRecord]) -> list[bool | None]:
        return [read_verdict(each, self.error_types) for each in self.verdicts(question, chains)]

    def revision(self, question: Record, chain: ChainRecord) -> str:
        prompt = judging_prompt(Task.REFINE, question, chain)
        return self._replies([prompt], VERDICT_TOKENS + CHAIN_TOKENS)[0]

    def refine(self, question: Record, chain: ChainRecord) -> tuple[bool | None, ChainRecord]:
        reply = self.revision(question, chain)
        has_error = read_verdict(reply, self.error_types)
        correction = reply if has_error is None else reply.partition(".")[2]
        return has_error, self.read_chain(question, correction.strip())

    def _asking(self, question: Record) -> str:
        worked, asked = self.worked_answers, question.question
        return self._fitted(
            lambda kept: render(self.template, worked[:kept], asked, question.choices), len(worked)
        )

    def _judging(self, question: Record, chain: ChainRecord) -> str:
        worked = [f"{pair.prompt} {pair.target}" for pair in self.worked_verdicts]
        asked = judging_prompt(Task.ERROR_TYPES, question, chain)
        return self._fitted(lambda kept: "\n\n".join([*worked[:kept], asked]), len(worked))

    def _fitted(self, prompt_with: Callable[[int], str], examples: int) -> str:
        kept = most_that_fit(self.engine, prompt_with, examples, max_new_tokens=CHAIN_TOKENS)
        return prompt_with(kept or 0)

    def _replies(self, prompts: Sequence[str], tokens: int, seed: int | None = None) -> list[str]:
        """A prompt that the model has no room for gets an empty reply, which counts as wrong."""
        fits = [self.engine.fits(prompt, max_new_tokens=tokens) for prompt in prompts]
        asked = [prompt for prompt, has_room in zip(prompts, fits, strict=True) if has_room]
        replies = iter(
            self.engine.complete(asked, max_new_tokens=tokens, stop=STOP_SEQUENCES, seed=seed)
        )
        return [next(replies) if has_room else "" for has_room in fits]

    def read_chain(self, question: Record, reply: str) -> ChainRecord:
        parsed = parse_chain(reply, self.kind, question.choices, question.question)
        return ChainRecord(text=reply, answer=parsed.answer, steps=parsed.steps)
