import json
from pathlib import Path

import pytest

import chainmark
from annotation.text.answers import AnswerKind
from generation.outcome import Outcome, outcome_of
from generation.prompt_versions import current_prompt, revise_prompt
from generation.prompts import render
from generation.starting import start_generation
from jobs.lifecycle import cancel, retry
from tests import make
from tests.generation.fakes import work_through


def start(project, model="some/model", **options):
    return start_generation(project=project, model=model, by=None, **options)


def generate(project, model="some/model", **options):
    generation = start(project, model, **options)
    work_through(generation.job)
    assert generation.job.state == "done", generation.job.failure
    return generation


def test_a_chain_keeps_its_text_model_prompt_and_settings(project, engine):
    make.question(project, "Can a penguin fly?")
    generate(project)
    chain = project.chains.get()
    assert (chain.answer, chain.steps) == ("no", ["Penguins are birds.", "They swim."])
    assert chain.text == "Penguins are birds. They swim. So the answer is no."
    assert chain.model == "some/model"
    assert [[chain.prompt]] == engine.batches
    assert chain.prompt.count("Q: ") == 5
    assert chain.prompt.endswith("Q: Can a penguin fly?\nA:")
    assert chain.settings == {"max_new_tokens": 128, "do_sample": False} | engine.settings


def test_a_choice_is_read_against_its_question(db, engine):
    project = make.project(kind=AnswerKind.CHOICE)
    make.question(project, "Which flies?", "owl", choices=["emu", "owl"])
    engine.replies = {"(B) owl": "Owls have wings. So the answer is (B)."}
    generate(project)
    assert project.chains.get().answer == "owl"


@pytest.mark.parametrize(("reply", "kept"), [("Hmm.", "Hmm."), ("", "")])
def test_an_unparsed_chain_is_kept_and_marked(project, engine, reply, kept):
    make.question(project)
    engine.replies = {"penguin": reply}
    assert outcome_of(generate(project)) == Outcome(chains=1, unparsed=1, too_long=0, warned=0)
    assert project.chains.get(is_parsed=False).text == kept


def test_a_long_prompt_loses_examples_and_never_part_of_its_question(project, engine):
    short = make.question(project, "Is 2^3 odd?")
    long = make.question(project, "Is it long? " + "Very. " * 10)
    endless = make.question(project, "Is it endless? " * 500)
    prompt = current_prompt(project)
    engine.length = len(render(prompt.template, prompt.worked_examples, short.text))

    generation = generate(project)
    assert outcome_of(generation) == Outcome(chains=2, unparsed=0, too_long=1, warned=2)
    items = {item.question: item for item in generation.items.all()}
    assert items[short].warnings == ["The model cannot read these characters: ^"]
    assert items[long].warnings == ["The model had room for 3 worked examples."]
    assert long.text.strip() in items[long].chain.prompt
    assert items[endless].is_too_long


def test_chains_are_stored_chunk_by_chunk_under_the_prompt_of_the_start(project, engine):
    for _ in range(6):
        make.question(project)
    job = start(project).job
    work_through(job, chunks=1)
    assert (project.chains.count(), job.done, job.state) == (4, 4, "running")
    revise_prompt(project=project, template="{question}", examples=[], follows=1, by=None)
    work_through(job)
    assert [chain.prompt.count("Q: ") for chain in project.chains.all()] == [5] * 6


def test_a_cancelled_chunk_stores_nothing_and_a_retry_duplicates_nothing(project, engine):
    make.question(project)
    job = start(project).job
    engine.complete = lambda prompts, **_: cancel(job) or ["Yes."]
    work_through(job)
    assert not project.chains.exists()

    del engine.complete
    generate(project)
    engine.replies = {"penguin": "It has wings. So the answer is yes."}
    retry(job)
    work_through(job)
    assert (job.state, project.chains.get().answer) == ("done", "no")


@pytest.mark.model
def test_nine_in_ten_chains_of_the_default_model_are_parsed(project, hub_model):
    demo = Path(chainmark.__file__).with_name("demo") / "questions.jsonl"
    for line in demo.read_text().splitlines()[:10]:
        make.question(project, json.loads(line)["question"])
    outcome = outcome_of(generate(project, hub_model("google/flan-t5-base")))
    assert outcome.chains == 10
    assert outcome.unparsed <= 1
