"""Turning annotated chains into the pairs of texts that a model is trained on.

With question q, model chain m, correction c, error types t and descriptions d:

- multitask: q → c; (q, m) → t; (q, m) → d, each under its own instruction;
- refinement: (q, m) → t followed by c.

A `Recipe`'s switches depart from that.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from annotation.annotations.content import Error
from annotation.formats.records import AnnotationRecord, ChainRecord, Record
from annotation.text.steps import step_name
from generation.prompts import render, write_chain, write_question, write_reasons_first
from training.config import Recipe


class Method(StrEnum):
    MULTITASK = "multitask"
    REFINEMENT = "refinement"


class Task(StrEnum):
    ANSWER = "answer"
    ERROR_TYPES = "error_types"
    ERROR_DESCRIPTION = "error_description"
    REFINE = "refine"
    VERDICT = "verdict"
    SUBQUESTIONS = "subquestions"


@dataclass(frozen=True)
class Pair:
    task: Task
    prompt: str
    target: str
    # None where the task judges no chain.
    has_error: bool | None = None
    weight: float = 1.0


AS_PUBLISHED = Recipe()
# A multitask model generates under this template, as it was trained.
ANSWER_TEMPLATE = "Answer the question, and explain why.\n\nQ: {question}\nA:"
SUBQUESTIONS_TEMPLATE = "Break the question into simpler questions.\n\nQ: {question}\nA:"
INSTRUCTIONS = {
    Task.ERROR_TYPES: "Which types of error does this answer have?",
    Task.ERROR_DESCRIPTION: "Describe what is wrong with this answer, and where.",
    Task.REFINE: "Name the types of error in this answer, and then correct it.",
}
NO_ERROR = "The explanation has no error."


def training_pairs(
    records: Iterable[Record], method: Method, recipe: Recipe = AS_PUBLISHED
) -> list[Pair]:
    """A method's pairs. A test question never enters training."""
    pairs = list(pairs_of((each for each in records if each.split != "test"), method, recipe))
    return _balanced(pairs) if recipe.balance_classes else pairs


def pairs_of(
    records: Iterable[Record], method: Method, recipe: Recipe = AS_PUBLISHED
) -> Iterator[Pair]:
    """Yield a method's pairs, whatever the split."""
    lessons = _multitask if method == Method.MULTITASK else _refinement
    for record in records:
        for annotation in annotations_to_learn_from(record) if record.chain else []:
            if recipe.skip_flagged and annotation.flags:
                continue
            yield from lessons(record, annotation, recipe)
            if recipe.corrections_as_clean:
                corrected = _as_clean(record, annotation)
                for pair in lessons(*corrected, recipe) if corrected else []:
                    if pair.task != Task.ANSWER:
                        yield pair
            if recipe.subquestions and annotation.subquestions:
                prompt = render(SUBQUESTIONS_TEMPLATE, [], record.question, record.choices)
                yield Pair(Task.SUBQUESTIONS, prompt, _one_line(" ".join(annotation.subquestions)))


def annotations_to_learn_from(record: Record) -> list[AnnotationRecord]:
    """The chain's final annotation where a lead chose one, else all that count."""
    counting = [each for each in record.annotations if each.state in ("submitted", "accepted")]
    return [each for each in counting if each.final] or counting


def judging_task(method: str, recipe: Recipe) -> Task:
    """The task in which a run learns to say whether a chain has an error."""
    if method == Method.REFINEMENT:
        return Task.REFINE
    return Task.VERDICT if recipe.plain_verdict else Task.ERROR_TYPES


def verdict_openings(task: Task) -> tuple[str, str]:
    """How the reply begins for a flawed chain and for a clean one, up to where they differ."""
    if task == Task.VERDICT:
        return "no", "yes"
    return "The explanation has these", "The explanation has no"


def judging_prompt(task: Task, record: Record) -> str:
    """Show a record's chain. Words mark its steps, since Flan-T5 cannot see a line's end."""
    chain = record.chain or ChainRecord()
    question, answer = write_question(record.question, record.choices), chain.answer or "none"
    steps = chain.steps or ([chain.text] if chain.text and not chain.answer else [])
    if task == Task.VERDICT:
        # Worded as the inference tasks that an instruction-tuned model has learned.
        asked = f'can we conclude that the answer to "{question}" is {answer}? Yes or no?'
        return f"{write_chain(None, steps)}\n\nBased on the above, {asked}"
    lines = [f"Question: {question}", f"Answer: {answer}"]
    lines += [f"Step {number}: {_one_line(step)}" for number, step in enumerate(steps, start=1)]
    return "\n".join([INSTRUCTIONS[task], "", *lines, "Verdict:"])


def write_error_types(keys: Sequence[str]) -> str:
    """Write error types as a sentence. It is made from their keys, which outlast a renaming."""
    names = ", ".join(key.replace("_", " ") for key in keys)
    return f"The explanation has these errors: {names}." if keys else NO_ERROR


def _multitask(record: Record, annotation: AnnotationRecord, recipe: Recipe) -> Iterator[Pair]:
    if correction := _write_correction(annotation, recipe):
        prompt = render(ANSWER_TEMPLATE, [], record.question, record.choices)
        yield Pair(Task.ANSWER, prompt, correction)
    if recipe.plain_verdict:
        flawed, clean = verdict_openings(Task.VERDICT)
        yield _judged(Task.VERDICT, record, annotation, flawed if annotation.errors else clean)
        return
    yield _judged(Task.ERROR_TYPES, record, annotation, write_error_types(annotation.error_types))
    if description := _write_descriptions(annotation.errors):
        yield _judged(Task.ERROR_DESCRIPTION, record, annotation, description)


def _refinement(record: Record, annotation: AnnotationRecord, recipe: Recipe) -> Iterator[Pair]:
    if correction := _write_correction(annotation, recipe):
        target = f"{write_error_types(annotation.error_types)} {correction}"
        yield _judged(Task.REFINE, record, annotation, target)


def _judged(task: Task, record: Record, annotation: AnnotationRecord, target: str) -> Pair:
    return Pair(task, judging_prompt(task, record), target, has_error=bool(annotation.errors))


def _as_clean(
    record: Record, annotation: AnnotationRecord
) -> tuple[Record, AnnotationRecord] | None:
    """The correction as a chain that was passed. One that mended nothing is no such thing."""
    correction = annotation.correction
    is_mended = {"error_not_corrected", "answer_disagrees"}.isdisjoint(annotation.flags)
    if not (annotation.errors and correction.answer and is_mended):
        return None
    chain = ChainRecord(answer=correction.answer, steps=correction.steps)
    return record.model_copy(update={"chain": chain}), AnnotationRecord(correction=correction)


def _balanced(pairs: Sequence[Pair]) -> list[Pair]:
    """Within each task that judges, give both classes the same weight in all."""
    counts = Counter((pair.task, pair.has_error) for pair in pairs)

    def weight(pair: Pair) -> float:
        flawed, clean = counts[pair.task, True], counts[pair.task, False]
        own = counts[pair.task, pair.has_error]
        return (flawed + clean) / (2 * own) if flawed and clean else 1.0

    return [replace(pair, weight=weight(pair)) for pair in pairs]


def _write_correction(annotation: AnnotationRecord, recipe: Recipe) -> str | None:
    correction = annotation.correction
    # With no answer, it would teach the model to write chains that cannot be parsed.
    if not correction.answer:
        return None
    if recipe.right_answers_only and "answer_disagrees" in annotation.flags:
        return None
    write = write_reasons_first if recipe.answer_last else write_chain
    return write(correction.answer, correction.steps)


def _write_descriptions(errors: Sequence[Error]) -> str:
    if not errors:
        return NO_ERROR
    described = (_write_description(error) for error in errors if error.description.strip())
    # Files often give one description for all of a chain's errors.
    return " ".join(dict.fromkeys(described))


def _write_description(error: Error) -> str:
    places = " and ".join(map(step_name, error.steps))
    description = _one_line(error.description)
    return f"In {places}: {description}" if places else description


def _one_line(text: str) -> str:
    return " ".join(text.split())
