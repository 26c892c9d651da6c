from collections import Counter

import pytest
from django.db import connection

from accounts.refusal import Refusal
from annotation.rounds.filling import add_to_round
from annotation.rounds.lifecycle import move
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
    move(closed, "closed")

    chain = make.chain(project)

    assert (places(closed), places(oldest), places(newer)) == ([], [1], [])
    with pytest.raises(Refusal, match="cannot take chains"):
        add_to_round(closed, [chain.pk])


@pytest.mark.postgresql
def test_postgresql_samples_the_places_whenever_a_large_round_has_doubled(project, monkeypatch):
    monkeypatch.setattr("annotation.rounds.filling.ROWS_WORTH_STATISTICS", 4)
    round, sampled = make.open_round(project, 4), []
    for more in (0, 1, 5):
        add_to_round(round, [make.chain(project).pk for _ in range(more)])
        with connection.cursor() as cursor:
            cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'annotation_assignment'")
            sampled += cursor.fetchone()

    assert sampled == [4, 4, 10]
