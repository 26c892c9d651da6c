import pytest

from annotation.formats.records import ChainRecord, Record
from annotation.text.answers import AnswerKind
from generation.prompts import Example
from tests.generation.fakes import ScriptedEngine
from training.evaluation.reasoner import Reasoner, read_verdict
from training.examples import write_error_types

TYPES = ["missing_facts", "correct_by_luck"]
QUESTION = Record(question="Can a penguin fly?")


@pytest.mark.parametrize(
    ("reply", "has_error"),
    [
        (write_error_types([]), False),
        (f"{write_error_types([])} The answer is no because that is wrong.", False),
        ("Correct", False),
        (write_error_types(["missing_facts"]), True),
        (write_error_types(["correct_by_luck"]), True),
        ("Missing facts", True),
        ("Incorrect.", True),
        ("That is not correct.", True),
        ("yes", None),
        ("", None),
    ],
)
def test_a_verdict_is_read_as_the_study_scores_it(reply, has_error):
    assert read_verdict(reply, TYPES) is has_error


def test_a_refinement_is_split_into_its_verdict_and_its_chain():
    reply = f"{write_error_types(TYPES)} The answer is no because Penguins swim."
    model = Reasoner(ScriptedEngine({"penguin": reply}), AnswerKind.YES_NO, TYPES)
    has_error, chain = model.refine(QUESTION, ChainRecord(answer="yes", steps=["Birds fly."]))
    assert (has_error, chain.answer, chain.steps) == (True, "no", ["Penguins swim."])


@pytest.mark.parametrize(
    ("length", "examples", "answer"), [(200, 2, "no"), (90, 1, "no"), (5, 0, None)]
)
def test_worked_examples_are_dropped_until_the_prompt_fits(length, examples, answer):
    engine, worked = ScriptedEngine(length=length), [Example("Is it?", "yes", ["It is so."])] * 2
    model = Reasoner(engine, AnswerKind.YES_NO, TYPES, "{examples}\nQ: {question}\nA:", worked)
    assert model.answer(QUESTION).answer == answer
    assert "".join(engine.batches[0]).count("It is so.") == examples
