import pytest

from accounts.refusal import Refusal
from annotation.questions.holding_out import hold_out
from generation.corrections import add_correction, offered
from generation.prompt_versions import current_prompt
from generation.starting import start_generation
from tests import make

PAGE = "/p/trivia/questions/prompt/corrections/"


def accepted(project, content=None, split="train", **fields):
    chain = make.chain(project, make.question(project, split=split))
    return make.annotation(chain, content, **{"state": "accepted"} | fields)


def test_an_accepted_correction_becomes_the_last_worked_example(project, ml, signed_in):
    by_person, by_model = accepted(project), accepted(project, labelled_by="model")
    client = signed_in(ml)
    assert list(client.get(PAGE).context["page"]) == [by_model, by_person]
    for version, annotation in enumerate([by_person, by_model], start=1):
        client.post(PAGE, {"annotation": annotation.pk, "based_on": version})
    *_, first, second = current_prompt(project).examples
    assert first["question"] == by_person.chain.question.text
    assert first["steps"] == by_person.latest.content.correction.steps
    assert (first["labelled_by"], second["labelled_by"]) == ("person", "model")
    assert "No correction is on offer" in client.get(PAGE).text


def test_none_comes_from_the_test_split_or_is_flagged_or_unreviewed(project):
    unfit = [accepted(project, split="test"), accepted(project, make.clean())]
    unfit.append(accepted(project, state="submitted"))
    assert not offered(project)
    for annotation in unfit:
        with pytest.raises(Refusal, match="accepted annotation with no flag"):
            add_correction(annotation, based_on=1, by=None)


def test_a_worked_example_cannot_be_held_out_later(project):
    add_correction(accepted(project), based_on=1, by=None)
    with pytest.raises(Refusal, match="only 0 can be held out"):
        hold_out(project=project, share=0.9, seed=0)


def test_a_prompt_whose_example_was_then_imported_as_a_test_question_is_not_used(project):
    make.question(project, current_prompt(project).worked_examples[0].question, split="test")
    with pytest.raises(Refusal, match="Take it out of the prompt"):
        start_generation(project=project, model="some/model", by=None)
