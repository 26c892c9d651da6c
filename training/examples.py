"""Turning annotated chains into the pairs of texts that a model is trained on.

With question q, model chain m, correction c, error types t and descriptions d:

- multitask: q → c; (q, m) → t; (q, m) → d, each under its own instruction;
- refinement: (q, m) → t followed by c.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from annotation.annotations.content import Error
from annotation.formats.records import AnnotationRecord, ChainRecord, Record
from generation.prompts import render, write_chain, write_question


class Method(StrEnum):
    MULTITASK = "multitask"
    REFINEMENT = "refinement"


class Task(StrEnum):
    ANSWER = "answer"
    ERROR_TYPES = "error_types"
    ERROR_DESCRIPTION = "error_description"
    REFINE = "refine"


@dataclass(frozen=True)
class Pair:
    task: Task
    prompt: str
    target: str


# A multitask model generates under this template, as it was trained.
ANSWER_TEMPLATE = "Answer the question, and explain why.\n\nQ: {question}\nA:"
INSTRUCTIONS = {
    Task.ERROR_TYPES: "Which types of error does this answer have?",
    Task.ERROR_DESCRIPTION: "Describe what is wrong with this answer, and where.",
    Task.REFINE: "Name the types of error in this answer, and then correct it.",
}
NO_ERROR = "The explanation has no error."


def training_pairs(records: Iterable[Record], method: Method) -> Iterator[Pair]:
    """Yield a method's pairs. A test question never enters training."""
    return pairs_of((record for record in records if record.split != "test"), method)


def pairs_of(records: Iterable[Record], method: Method) -> Iterator[Pair]:
    """Yield a method's pairs, whatever the split."""
    for record in records:
        if record.chain:
            for annotation in annotations_to_learn_from(record):
                yield from _METHODS[method](record, record.chain, annotation)


def annotations_to_learn_from(record: Record) -> list[AnnotationRecord]:
    """The chain's final annotation where a lead chose one, else all that count."""
    counting = [each for each in record.annotations if each.state in ("submitted", "accepted")]
    return [each for each in counting if each.final] or counting


def judging_prompt(task: Task, record: Record, chain: ChainRecord) -> str:
    """Show a chain for judgement. Words mark its steps, since Flan-T5 cannot see a line's end."""
    lines = [f"Question: {write_question(record.question, record.choices)}"]
    lines += [f"Answer: {chain.answer or 'none'}"]
    steps = chain.steps or ([chain.text] if chain.text and not chain.answer else [])
    lines += [f"Step {number}: {_one_line(step)}" for number, step in enumerate(steps, start=1)]
    return "\n".join([INSTRUCTIONS[task], "", *lines, "Verdict:"])


def write_error_types(keys: Sequence[str]) -> str:
    """Write error types as a sentence. It is made from their keys, which outlast a renaming."""
    names = ", ".join(key.replace("_", " ") for key in keys)
    return f"The explanation has these errors: {names}." if keys else NO_ERROR


def _multitask(record: Record, chain: ChainRecord, annotation: AnnotationRecord) -> Iterator[Pair]:
    if correction := _write_correction(annotation):
        prompt = render(ANSWER_TEMPLATE, [], record.question, record.choices)
        yield Pair(Task.ANSWER, prompt, correction)
    types = write_error_types(annotation.error_types)
    yield Pair(Task.ERROR_TYPES, judging_prompt(Task.ERROR_TYPES, record, chain), types)
    if description := _write_descriptions(annotation.errors):
        prompt = judging_prompt(Task.ERROR_DESCRIPTION, record, chain)
        yield Pair(Task.ERROR_DESCRIPTION, prompt, description)


def _refinement(record: Record, chain: ChainRecord, annotation: AnnotationRecord) -> Iterator[Pair]:
    if correction := _write_correction(annotation):
        target = f"{write_error_types(annotation.error_types)} {correction}"
        yield Pair(Task.REFINE, judging_prompt(Task.REFINE, record, chain), target)


_METHODS: dict[Method, Callable[[Record, ChainRecord, AnnotationRecord], Iterator[Pair]]] = {
    Method.MULTITASK: _multitask,
    Method.REFINEMENT: _refinement,
}


def _write_correction(annotation: AnnotationRecord) -> str | None:
    """A correction with no answer would teach the model to write chains that cannot be parsed."""
    correction = annotation.correction
    return write_chain(correction.answer, correction.steps) if correction.answer else None


def _write_descriptions(errors: Sequence[Error]) -> str:
    if not errors:
        return NO_ERROR
    described = (_write_description(error) for error in errors if error.description.strip())
    # Files often give one description for all of a chain's errors.
    return " ".join(dict.fromkeys(described))


def _write_description(error: Error) -> str:
    places = " and ".join(f"step {step}" if step else "the answer" for step in error.steps)
    description = _one_line(error.description)
    return f"In {places}: {description}" if places else description


def _one_line(text: str) -> str:
    return " ".join(text.split())
