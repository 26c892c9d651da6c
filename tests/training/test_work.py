import json
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from generation.engines.loading import unload
from jobs.attempts import Attempt
from jobs.lifecycle import cancel, retry
from tests import make
from tests.generation.fakes import work_through
from training.examples import Method


def finish(run):
    work_through(run.job)
    run.refresh_from_db()
    assert run.job.state == "done", run.job.failure
    return run


def test_a_run_freezes_trains_and_joins_the_usable_models(project, start, settings):
    make.annotation(make.chain(project, of=make.question(project, split="test")))
    run = finish(start())
    assert (run.snapshot.annotation_count, run.example_count, run.truncated_count) == (2, 3, 0)
    assert [step for step, _ in run.losses] == [1, 2, 3]
    assert (run.job.done, run.job.total) == (3, 3)
    assert project.trained_models.get().name == run.model_name
    notes = json.loads((settings.MEDIA_ROOT / run.folder / "chainmark.json").read_text())
    assert notes["snapshot_sha256"] == run.snapshot.sha256
    assert not any((settings.HOME / "scratch").iterdir())


def test_a_refinement_model_is_kept_but_writes_no_chains(project, start):
    run = finish(start(Method.REFINEMENT))
    assert run.example_count == 1
    assert run.folder
    assert not project.trained_models.exists()


def test_the_same_snapshot_and_seed_give_the_same_run(project, start):
    first = finish(start())
    make.annotation(make.chain(project))
    assert finish(start(snapshot=first.snapshot)).losses == first.losses


def test_a_cancelled_run_keeps_no_model_and_can_be_tried_again(project, start, monkeypatch):
    run = start()

    def cancel_at_second_step(attempt, done, total):
        if (done, total) == (2, 3):
            cancel(attempt.job)

    with monkeypatch.context() as patch:
        patch.setattr(Attempt, "report", cancel_at_second_step)
        work_through(run.job)
    run.refresh_from_db()
    assert (run.job.state, len(run.losses), run.folder) == ("cancelled", 1, "")
    assert not project.trained_models.exists()

    retry(run.job)
    assert len(finish(run).losses) == 3


def test_the_command_prints_json_and_nothing_else(project, base, capsys):
    make.annotation(make.chain(project))
    arguments = ["--project", "trivia", "--method", "multitask", "--model", str(base)]
    call_command("train", *arguments, "--max-steps", "2", "--json")
    result = json.loads(capsys.readouterr().out)
    assert (result["state"], result["examples"], result["steps"]) == ("done", 3, 2)
    assert (Path(result["path"]) / "model.safetensors").is_file()


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("--max-steps", "0", "--max-steps: Ensure this value is greater"),
        ("--learning-rate", "nan", "--learning-rate: Enter a number"),
        ("--snapshot", "99", "no snapshot 99"),
    ],
)
def test_the_command_refuses_a_bad_option(project, flag, value, message):
    with pytest.raises(CommandError, match=message):
        call_command("train", "--project", "trivia", "--method", "multitask", flag, value)


@pytest.mark.model
def test_a_model_trained_on_five_annotations_writes_chains_that_parse(project, hub_model, capsys):
    for _ in range(5):
        make.annotation(make.chain(project))
    make.question(project, "Can a whale climb a tree?")
    model = hub_model("google/flan-t5-small")
    call_command("train", "--project", "trivia", "--method", "multitask", "--model", model)
    run = project.runs.get()
    assert run.folder in capsys.readouterr().out
    assert len(run.base_revision) == 40

    call_command("generate", "--project", "trivia", "--model", run.model_name)
    unload()
    chains = project.chains.filter(model=run.model_name).order_by("pk")
    assert [chain.is_parsed for chain in chains] == [True] * 6
    assert chains.last().prompt == (
        "Answer the question, and explain why.\n\nQ: Can a whale climb a tree?\nA:"
    )
