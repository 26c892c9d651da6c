"""The job: one chunk of questions in, their chains out."""

from collections.abc import Sequence

from annotation.questions.models import Chain, Question
from annotation.questions.storing import add_chains
from annotation.text.chains import parse_chain
from annotation.text.counts import counted
from generation.catalogue import find_model
from generation.engines.interface import Engine
from generation.engines.loading import engine_for
from generation.fitting import most_that_fit
from generation.folders import own_template
from generation.models import Generation, Item
from generation.prompts import STOP_SEQUENCES, Example, render
from generation.starting import questions_lacking
from jobs.attempts import Attempt


def run_generation(attempt: Attempt) -> None:
    generation = attempt.job.generation
    project = generation.project
    model = find_model(project, generation.model)
    engine = engine_for(model, announce=attempt.begin)
    attempt.begin("Writing chains")

    # A job that is tried again may find that a later one has done some of its work.
    lacking = questions_lacking(project, model.name).filter(pk__in=attempt.chunk.items)
    items = list(
        generation.items.filter(question__in=lacking).select_related("question").order_by("pk")
    )
    if prompt := generation.prompt:
        template, examples = prompt.template, prompt.worked_examples
    else:
        template, examples = own_template(model) or "{question}", []

    prompts: dict[Item, str] = {}
    for item in items:
        if text := _fit_prompt(item, engine, template, examples):
            prompts[item] = text
        else:
            item.is_too_long = True

    replies = engine.complete(
        list(prompts.values()), max_new_tokens=generation.max_new_tokens, stop=STOP_SEQUENCES
    )
    chains = [
        _chain(generation, engine, item.question, text, reply.text)
        for (item, text), reply in zip(prompts.items(), replies, strict=True)
    ]
    with attempt.finishing():
        add_chains(project, chains)
        for item, chain in zip(prompts, chains, strict=True):
            item.chain = chain
        Item.objects.bulk_update(items, ["chain", "is_too_long", "warnings"])


def _fit_prompt(
    item: Item, engine: Engine, template: str, examples: Sequence[Example]
) -> str | None:
    """Whatever the model will not see is noted on the item."""
    question, tokens = item.question, item.generation.max_new_tokens

    def prompt_with(kept: int) -> str:
        return render(template, examples[:kept], question.text, question.choices)

    if (kept := most_that_fit(engine, prompt_with, len(examples), max_new_tokens=tokens)) is None:
        return None
    prompt = prompt_with(kept)
    if kept < len(examples):
        item.warnings.append(f"The model had room for {counted(kept, 'worked example')}.")
    if unknown := sorted(engine.cannot_read(prompt)):
        item.warnings.append(f"The model cannot read these characters: {' '.join(unknown[:20])}")
    return prompt


def _chain(
    generation: Generation, engine: Engine, question: Question, prompt: str, reply: str
) -> Chain:
    parsed = parse_chain(reply, generation.project.kind, question.choices, question.text)
    return Chain(
        question=question,
        model=generation.model,
        text=reply,
        answer=parsed.answer or "",
        steps=parsed.steps,
        prompt=prompt,
        settings={"max_new_tokens": generation.max_new_tokens, "do_sample": False}
        | engine.settings,
    )
