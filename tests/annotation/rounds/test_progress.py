import pytest

from annotation.rounds.models import Round
from annotation.rounds.progress import own_share, with_progress
from tests import make


def test_progress_counts_neither_gold_nor_rejected_work(project, annotator):
    make.gold(project, 2)
    make.open_round(project, 5, gold_every=2)
    done = [make.submitted(annotator) for _ in range(4)]
    make.draft(annotator)
    assert with_progress(project.rounds.all()).get().done == 2

    make.reviewed(next(each for each in done if each.purpose == "data"), "rejected")
    assert with_progress(project.rounds.all()).get().done == 1


@pytest.mark.parametrize(
    ("team", "gold_every", "share"), [(1, None, 30), (4, None, 15), (7, None, 9), (4, 4, 20)]
)
def test_a_persons_share_is_even_and_has_their_gold_in_it(team, gold_every, share):
    assert own_share(Round(chain_count=30, place_count=60, gold_every=gold_every), team) == share
