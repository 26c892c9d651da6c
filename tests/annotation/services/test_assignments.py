from collections import Counter

import pytest

from annotation.models.annotations import Annotation
from annotation.models.rounds import Round
from annotation.services.assignments import add_to_round, own_share, release, with_progress
from annotation.services.editor.drafts import current_work, save_draft
from annotation.services.projects import set_roles
from annotation.services.rounds.writes import set_state
from refusals import Refusal
from tests import make


def places(round):
    return list(Counter(round.assignments.order_by("pk").values_list("chain", flat=True)).values())


def test_a_share_of_the_chains_gets_several_annotators_evenly_from_the_start(project):
    round = make.open_round(project, 6, annotators_per_chain=3, overlap=25)
    add_to_round(round, [make.chain(project).pk for _ in range(3)])

    assert places(round) == [3, 1, 1, 1, 3, 1, 1, 1, 3]
    assert (round.chain_count, round.place_count) == (9, 15)


def test_a_chain_joins_a_round_once(project):
    old, new = make.chain(project), make.chain(project)
    round = make.open_round(project, [old])

    add_to_round(round, [new.pk, old.pk, new.pk])

    assert places(round) == [1, 1]


def test_new_chains_go_to_the_oldest_running_round_that_asks_for_them(project):
    closed, oldest, newer = (make.open_round(project, 0, takes_new_chains=True) for _ in range(3))
    set_state(closed, "closed")

    chain = make.chain(project)

    assert (places(closed), places(oldest), places(newer)) == ([], [1], [])
    with pytest.raises(Refusal, match="cannot take chains"):
        add_to_round(closed, [chain.pk])


def test_a_place_is_anyones_once_its_lease_expires(project, annotator):
    make.open_round(project, 1)
    held, other = make.draft(annotator), make.annotator(project)
    assert make.draft(other) is None

    make.leases_expire()

    assert make.draft(other).chain == held.chain


def test_a_release_leaves_finished_places_and_what_was_typed(project, annotator):
    round = make.open_round(project, 2)
    make.submitted(annotator)
    held = make.draft(annotator)
    save = make.save(held)
    save_draft(project, annotator.user, held.key, save)

    assert release(round.assignments.all()) == 1
    assert round.assignments.get(annotator=annotator).is_done
    assert current_work(make.draft(annotator)) == save.work


def test_a_released_gold_item_does_not_become_a_place(project, annotator):
    make.gold(project)
    round = make.qualification(project)
    make.draft(annotator)

    assert release(round.assignments.all()) == 1
    assert not round.assignments.exists()


def test_removing_a_person_keeps_their_work_and_frees_their_place(project, annotator):
    make.open_round(project, 2)
    done, held = make.submitted(annotator), make.draft(annotator)

    set_roles(project=project, user=annotator.user, roles=[])

    assert Annotation.objects.counting().get() == done
    assert make.draft(annotator) is None
    assert make.draft(make.annotator(project)).chain == held.chain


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
