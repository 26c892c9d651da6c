from itertools import permutations

import pytest

from accounts.refusal import Refusal
from annotation.rounds.lifecycle import move
from annotation.rounds.models import Round
from tests import make


def test_a_round_moves_forward_or_between_open_and_paused(project):
    round, allowed = make.open_round(project), set()
    for before, after in permutations(Round.State.values, 2):
        Round.objects.update(state=before)
        try:
            move(round, after)
        except Refusal:
            continue
        allowed.add(f"{before} > {Round.objects.get().state}")

    assert allowed == {
        *("draft > open", "open > paused", "paused > open", "open > closed", "paused > closed")
    }


@pytest.mark.parametrize("state", ["draft", "paused", "closed"])
def test_only_an_open_round_serves_chains(project, annotator, state):
    make.open_round(project)
    Round.objects.update(state=state)

    assert make.draft(annotator) is None


def test_closing_a_pilot_ends_its_leases_and_drafts_its_reports_once(project, annotator):
    round = make.open_round(project, kind="pilot")
    make.submitted(annotator)
    make.draft(annotator)

    move(round, "closed")
    move(round, "closed")

    assert round.assignments.get(annotator=annotator).is_done
    assert round.notes.get(is_draft=True).annotator == annotator
