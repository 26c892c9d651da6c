import pytest

from accounts.refusal import Refusal
from annotation.text.answers import AnswerKind
from generation.default_prompts import DEFAULT_EXAMPLES
from generation.prompt_versions import current_prompt, revise_prompt
from generation.prompts import WorkedExample
from tests import make

OWN = WorkedExample("Can an emu fly?", "no", ["Emus are flightless."])


def revise(project, template="{examples}\n{question}", examples=(OWN,), based_on=1):
    return revise_prompt(
        project=project, template=template, examples=examples, based_on=based_on, by=None
    )


@pytest.mark.parametrize("kind", AnswerKind)
def test_the_first_version_is_the_kinds_default_and_model_written(db, kind):
    project = make.project(kind=kind)
    prompt = current_prompt(project)
    assert prompt.worked_examples == prompt.model_written == DEFAULT_EXAMPLES[kind]
    assert current_prompt(project) == prompt


def test_an_edit_is_a_new_version_and_kept_examples_stay_model_written(project):
    first = current_prompt(project)
    kept = first.worked_examples[0]
    second = revise(project, examples=[OWN, kept])
    assert (second.version, second.worked_examples) == (2, [OWN, kept])
    assert second.model_written == [kept]
    assert len(project.prompts.get(version=1).examples) == 4
    assert revise(project, examples=[OWN, kept]) == second


def test_refuses_to_bury_someone_elses_edit(project):
    revise(project)
    with pytest.raises(Refusal, match="Someone saved version 2"):
        revise(project, "{question}", [])


@pytest.mark.parametrize(("template", "lack"), [("{examples}", "question"), ("{question}", "exa")])
def test_refuses_a_template_that_leaves_something_out(project, template, lack):
    with pytest.raises(Refusal, match=f"needs {{{lack}"):
        revise(project, template)


def test_refuses_an_example_from_the_test_split(project):
    make.question(project, "can an  EMU fly?", split="test")
    with pytest.raises(Refusal, match="is in the test split"):
        revise(project)
