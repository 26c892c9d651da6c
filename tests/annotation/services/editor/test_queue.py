"""Reserving the chain after the one in hand."""

from collections import Counter

import pytest

from annotation.models.projects import Annotator
from annotation.models.rounds import Assignment, Round
from annotation.services.assignments import release
from annotation.services.editor.drafts import lost_before, reserve_after, save_draft
from annotation.services.editor.submit import skip, submit
from annotation.services.review.retirement import retire_gold
from annotation.services.rounds.claims import AssignmentLost
from annotation.services.rounds.writes import change_round, set_state
from tests import make
from tests.annotation.services.rounds.test_claims import at_once, filled_places


def reader(project):
    annotator = make.annotator(project)
    Annotator.objects.update(guidelines_read=1)
    return annotator


@pytest.fixture
def annotator(project):
    return reader(project)


def reserved_after(draft):
    return reserve_after(draft.annotator.project, draft.annotator.user, draft.key)


def two_in_hand(annotator):
    shown = make.draft(annotator)
    return shown, reserved_after(shown)


def sent(draft, showing=None, save=None):
    annotator, save = draft.annotator, save or make.save(draft)
    return submit(
        annotator.project, annotator.user, draft.key, save, showing=showing and showing.key
    )


def worked_off(annotator):
    """As the page does it. The purpose of each chain that was stored."""
    purposes, (shown, reserved) = [], two_in_hand(annotator)
    while shown:
        outcome = sent(shown, reserved)
        purposes.append(shown.purpose)
        shown = outcome.following
        reserved = outcome.reserved or (shown and reserved_after(shown))
    return purposes


def test_each_submit_takes_up_the_reserved_chain_and_reserves_the_next(project, annotator):
    chains = [make.chain(project) for _ in range(3)]
    make.open_round(project, chains)
    a, b = two_in_hand(annotator)
    assert reserved_after(a) == b
    assert make.draft(annotator) == a

    save = make.save(a)
    first, repeated = sent(a, b, save), sent(a, b, save)

    assert first.following == repeated.following == b
    assert first.reserved == repeated.reserved
    assert [a.chain, b.chain, first.reserved.chain] == chains
    assert Assignment.objects.get(is_reserved=True).chain == chains[2]
    assert sent(b, first.reserved).reserved is None


def test_the_reserved_chain_may_be_saved_and_submitted_before_the_one_in_hand(project, annotator):
    round = make.open_round(project)
    a, b = two_in_hand(annotator)
    assert save_draft(project, annotator.user, b.key, make.save(b)) is None
    b.refresh_from_db()
    assert sent(b).following == a
    outcome = sent(a, b)
    assert outcome.following not in (a, b)
    assert outcome.reserved is None
    assert len(filled_places(round)) == 2


def test_a_reservation_goes_to_another_only_when_nothing_else_is_left(project, annotator):
    chains = [make.chain(project) for _ in range(3)]
    make.open_round(project, chains)
    a, b = two_in_hand(annotator)
    second, third = make.draft(reader(project)), make.draft(reader(project))

    assert [second.chain, third.chain] == [chains[2], chains[1]]
    assert reserved_after(second) is None
    assert sent(a, b).following is None
    with pytest.raises(AssignmentLost):
        sent(b)


def test_a_chain_that_has_been_shown_is_nobody_elses(project, annotator):
    make.open_round(project, 2)
    sent(*two_in_hand(annotator))
    assert make.draft(reader(project)) is None


def test_a_paused_round_does_not_serve_its_reserved_chain(project, annotator):
    round = make.open_round(project)
    a, b = two_in_hand(annotator)
    set_state(round, Round.State.PAUSED)
    assert sent(a, b).following is None
    set_state(round, Round.State.OPEN)
    assert make.draft(annotator) == b


def test_a_new_qualification_keeps_the_reserved_chain_from_whoever_has_not_passed(
    project, annotator
):
    make.gold(project, 2)
    round = make.open_round(project)
    a, b = two_in_hand(annotator)
    round.qualification = make.qualification(project)
    change_round(round, team=[])
    assert sent(a, b).following.round == round.qualification


def test_a_gold_item_that_is_retired_while_reserved_is_not_served(project, annotator, monkeypatch):
    monkeypatch.setattr("annotation.services.rounds.claims.gold_is_due", lambda *_, done: done == 1)
    [item] = make.gold(project)
    make.open_round(project, gold_every=2)
    a, b = two_in_hand(annotator)
    assert b.chain == item.chain
    retire_gold(item.revision.annotation)
    assert sent(a, b).following.purpose == "data"


def test_a_release_frees_a_reservation_and_does_not_count_it(project, annotator):
    round = make.open_round(project)
    two_in_hand(annotator)
    assert release(round.assignments.all()) == 1
    assert not annotator.assignments.exists()


def test_returned_work_comes_before_the_reserved_chain(project, annotator):
    make.open_round(project, 4)
    earlier = make.submitted(annotator)
    a, b = two_in_hand(annotator)
    make.reviewed(earlier, "returned")
    outcome = sent(a, b)
    assert (outcome.following.annotation, outcome.reserved) == (earlier, None)
    assert reserved_after(outcome.following) is None


def test_nothing_is_reserved_in_a_qualification_or_before_the_guidelines(project, annotator):
    make.gold(project, 2)
    make.open_round(project)
    Annotator.objects.update(guidelines_read=0)
    assert two_in_hand(annotator)[1] is None
    make.qualification(project)
    candidate = reader(project)
    assert two_in_hand(candidate)[1] is None
    assert two_in_hand(annotator)[1] is None


def test_gold_comes_once_in_each_block_as_it_does_with_no_reservation(project, annotator):
    make.gold(project, 4)
    make.open_round(project, 8, gold_every=3)
    purposes = worked_off(annotator)
    assert [purposes[start : start + 3].count("gold") for start in (0, 3, 6)] == [1, 1, 1]


def test_a_skip_gives_the_reserved_chain_back_and_it_comes_next(project, annotator):
    make.open_round(project)
    a, b = two_in_hand(annotator)
    skip(project, annotator.user, a.key, reason="dont_know")
    assert not Assignment.objects.exclude(annotator=None).exists()
    assert make.draft(annotator) == b


def test_lost_work_is_reported_past_a_chain_that_was_only_reserved(project, annotator):
    make.open_round(project)
    a, _ = two_in_hand(annotator)
    save_draft(project, annotator.user, a.key, make.save(a))
    make.leases_expire()
    for other in (reader(project), reader(project)):
        make.draft(other)
    assert "someone else has taken it" in lost_before(make.draft(annotator))


@pytest.mark.django_db(transaction=True)
def test_a_team_that_reserves_fills_each_assignment_once(project):
    round = make.open_round(project, 12, annotators_per_chain=2)
    at_once(worked_off, [reader(project) for _ in range(4)])
    assert set(Counter(chain for chain, _ in filled_places(round)).values()) == {2}
    assert round.annotations.count() == 24
