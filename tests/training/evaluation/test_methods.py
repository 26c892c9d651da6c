from dataclasses import dataclass, field

from annotation.formats.records import ChainRecord, Record
from training.evaluation import methods

QUESTION = Record(question="Can a penguin fly?")


def chains(*texts):
    """Each text is an answer, with a mark after it for what the critic makes of the chain."""
    return [ChainRecord(text=text, answer=text.rstrip("+?-") or None) for text in texts]


@dataclass
class Critic:
    writes: list = field(default_factory=list)

    def key(self, question, answer):
        return answer and answer.lower()

    def answer(self, questions, *, seed=None):
        return [self.writes.pop(0) for _ in questions]

    def has_errors(self, answered):
        return [{"+": False, "-": True}.get(chain.text[-1]) for _, chain in answered]

    def refine(self, answered):
        return list(zip(self.has_errors(answered), self.answer(answered), strict=True))


def votes(*texts):
    [cast] = methods.cast_votes(Critic(chains(*texts)), [QUESTION], samples=len(texts), seed=0)
    return cast


def test_each_question_gets_its_own_samples():
    cast = methods.cast_votes(Critic(chains(*"abcd")), [QUESTION] * 2, samples=2, seed=0)
    assert [[vote["answer"] for vote in each] for each in cast] == [["a", "b"], ["c", "d"]]


def test_the_commonest_answer_wins_whatever_its_spelling_and_none_has_no_vote():
    assert methods.self_consistency(votes("-", "-", "-", "yes+", "No-", "no-")) == "No"
    assert methods.self_consistency(votes("-")) is None


def test_only_a_chain_judged_clean_has_a_whole_vote():
    cast = votes("no-", "no?", "yes+")
    winners = [methods.weighted_self_consistency(cast, weight=it) for it in (0.4, 0.5, 0.6)]
    assert winners == ["yes", "no", "no"]


def test_refinement_keeps_the_chain_that_was_passed_and_not_the_one_then_written():
    start, passed, then_written = chains("yes-", "no+", "maybe-")
    critic = Critic([passed, then_written])
    assert methods.refinement(critic, [(QUESTION, start)], rounds=5) == [[start, passed]]


def test_refinement_goes_on_with_the_chains_not_passed_until_its_rounds_are_up():
    starts = [(QUESTION, chain) for chain in chains("x+", "a-")]
    traces = methods.refinement(Critic(chains("y-", "b?", "c-", "d-")), starts, rounds=2)
    assert [[chain.answer for chain in trace] for trace in traces] == [["x"], ["a", "b", "c"]]


def test_the_majority_is_an_answer_or_among_choices_a_place():
    assert methods.Majority([("yes", []), ("no", []), ("no", [])]).answer(QUESTION) == "no"
    seconds = methods.Majority([("b", ["a", "b"]), ("d", ["c", "d"]), ("e", ["e", "f"])])
    assert seconds.answer(Record(question="Which?", choices=["x", "y", "z"])) == "y"
