"""The study's ways to answer a question, each over the few things that it asks of a model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Protocol

from annotation.formats.records import ChainRecord as Chain
from annotation.formats.records import Record as Question


class Critic(Protocol):
    def key(self, question: Question, answer: str | None) -> str | None:
        """What two answers that mean the same have in common."""

    def has_errors(self, question: Question, chains: Sequence[Chain]) -> list[bool | None]:
        """None where its verdict cannot be read."""

    def refine(self, question: Question, chain: Chain) -> tuple[bool | None, Chain]:
        """Whether the chain has an error, and the chain as the model would write it."""


def self_consistency(model: Critic, question: Question, samples: Sequence[Chain]) -> str | None:
    """The answer that most of the sampled chains give."""
    return _vote(model, question, samples, [1.0] * len(samples))


def weighted_self_consistency(
    model: Critic, question: Question, samples: Sequence[Chain], *, weight: float
) -> str | None:
    """A chain that the model judges free of error votes with 1, and any other with `weight`."""
    verdicts = model.has_errors(question, samples)
    weights = [1.0 if has_error is False else weight for has_error in verdicts]
    return _vote(model, question, samples, weights)


def refinement(model: Critic, question: Question, start: Chain, *, rounds: int) -> list[Chain]:
    """Refine until the model finds no error. The last chain of the trace holds the answer.

    That is the chain which it passed, and not the one that it went on to write.
    """
    trace = [start]
    for _ in range(rounds):
        has_error, rewritten = model.refine(question, trace[-1])
        if has_error is False:
            break
        trace.append(rewritten)
    return trace


class Majority:
    """Always the commonest reference of the training split; among choices, its place."""

    def __init__(self, references: Sequence[tuple[str, Sequence[str]]]) -> None:
        places = Counter(choices.index(each) for each, choices in references if each in choices)
        answers = Counter(each for each, _ in references)
        self.place = max(places, key=places.__getitem__, default=0)
        self.commonest = max(answers, key=answers.__getitem__, default=None)

    def answer(self, question: Question) -> str | None:
        if question.choices:
            return question.choices[min(self.place, len(question.choices) - 1)]
        return self.commonest


def _vote(
    model: Critic, question: Question, chains: Sequence[Chain], weights: Sequence[float]
) -> str | None:
    """A chain with no answer has no vote, and a tie goes to the answer that came first."""
    votes: dict[str, float] = defaultdict(float)
    spellings: dict[str, str | None] = {}
    for chain, weight in zip(chains, weights, strict=True):
        if key := model.key(question, chain.answer):
            votes[key] += weight
            spellings.setdefault(key, chain.answer)
    return spellings[max(votes, key=votes.__getitem__)] if votes else None
