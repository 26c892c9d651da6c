from dataclasses import dataclass, field

from annotation.formats.records import ChainRecord, Record
from training.evaluation import methods

QUESTION = Record(question="Can a penguin fly?")


def chains(*texts):
    """Each text is an answer, with a mark after it for what the critic makes of the chain."""
    return [ChainRecord(text=text, answer=text.rstrip("+?-") or None) for text in texts]


@dataclass
class Critic:
    rewrites: list = field(default_factory=list)

    def key(self, question, answer):
        return answer and answer.lower()

    def has_errors(self, question, chains):
        return [{"+": False, "-": True}.get(chain.text[-1]) for chain in chains]

    def refine(self, question, chain):
        return self.has_errors(question, [chain])[0], self.rewrites.pop(0)


def test_the_commonest_answer_wins_whatever_its_spelling_and_none_has_no_vote():
    samples = chains("-", "-", "-", "yes+", "No-", "no-")
    assert methods.self_consistency(Critic(), QUESTION, samples) == "No"
    assert methods.self_consistency(Critic(), QUESTION, chains("-")) is None


def test_only_a_chain_judged_clean_has_a_whole_vote():
    samples = chains("no-", "no?", "yes+")
    winners = [
        methods.weighted_self_consistency(Critic(), QUESTION, samples, weight=weight)
        for weight in (0.4, 0.6)
    ]
    assert winners == ["yes", "no"]


def test_refinement_keeps_the_chain_that_was_passed_and_not_the_one_then_written():
    start, passed, then_written = chains("yes-", "no+", "maybe-")
    critic = Critic([passed, then_written])
    assert methods.refinement(critic, QUESTION, start, rounds=5) == [start, passed]


def test_refinement_stops_after_its_rounds():
    start, *rewrites = chains("a-", "b?", "c-", "d-")
    trace = methods.refinement(Critic(rewrites), QUESTION, start, rounds=2)
    assert [each.answer for each in trace] == ["a", "b", "c"]


def test_the_majority_is_an_answer_or_among_choices_a_place():
    assert methods.Majority([("yes", []), ("no", []), ("no", [])]).answer(QUESTION) == "no"
    seconds = methods.Majority([("b", ["a", "b"]), ("d", ["c", "d"]), ("e", ["e", "f"])])
    assert seconds.answer(Record(question="Which?", choices=["x", "y", "z"])) == "y"
