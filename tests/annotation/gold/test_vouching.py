import pytest

from accounts.refusal import Refusal
from annotation.gold.models import GoldItem
from annotation.gold.vouching import make_gold, retire_gold
from annotation.guidelines.publishing import pin
from tests import make


@pytest.fixture
def accepted(project):
    return make.annotation(make.chain(project), state="accepted")


def test_the_annotation_itself_always_passes(accepted):
    item = make_gold(accepted, types=["missing_facts"], steps=[0])

    assert item.acceptable_types == ["factual_error", "missing_facts"]
    assert item.acceptable_steps == [0, 2]


def test_a_chain_has_one_item_which_can_be_made_anew(accepted):
    make_gold(accepted)
    retire_gold(accepted)

    make_gold(make.annotation(accepted.chain, make.clean(), state="accepted"))

    assert GoldItem.objects.get(is_retired=False).acceptable_types == ["none"]


def test_what_cannot_be_gold_is_refused(project, accepted, lead):
    stepless = make.annotation(make.chain(project), make.flawed(steps=[]), state="accepted")

    with pytest.raises(Refusal, match="Only an accepted"):
        make_gold(make.annotation(make.chain(project)))
    with pytest.raises(Refusal, match="no error type “rudeness”"):
        make_gold(accepted, types=["rudeness"])
    with pytest.raises(Refusal, match="no step 3"):
        make_gold(accepted, steps=[3])
    with pytest.raises(Refusal, match="names no step"):
        make_gold(stepless, steps=[1])
    pin(accepted, comment="", by=lead)
    with pytest.raises(Refusal, match="has been shown"):
        make_gold(accepted)
