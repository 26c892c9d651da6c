import pytest

from annotation.models.notes import Note
from annotation.rules.checks import CHECKS
from annotation.services.assignments import release
from annotation.services.crowd.writes import save_crowd
from annotation.services.editor.submit import skip, submit
from annotation.services.notes import send_note, visible_notes
from annotation.services.projects import set_roles
from annotation.services.qualifications import set_admitted
from annotation.services.rounds.claims import AssignmentLost, claim
from annotation.services.rounds.diagnostics import outlook_of
from annotation.services.rounds.writes import change_round, drop_stuck, set_state
from refusals import Refusal
from tests import make
from tests.crowds import fall_silent, hire, started, visit, with_a_test


def test_gold_and_rejected_work_count_and_skips_and_the_test_do_not(project):
    crowd = with_a_test(project, chains=9, chains_per_worker=4)
    make.gold(project, 2)
    crowd.round.gold_every = 2
    crowd.round.save()
    worker = started(crowd)
    annotator = worker.annotator
    make.submitted(annotator)
    visit(worker)
    make.reviewed(make.submitted(annotator), "rejected")
    make.submitted(annotator)
    skip(project, annotator.user, make.draft(annotator).key, reason="dont_know")
    make.submitted(annotator)
    assert visit(worker).code == ""
    make.submitted(annotator)

    assert make.draft(annotator) is None
    assert (visit(worker).status, visit(worker).code) == ("completed", "DONE42")
    assert set(crowd.round.annotations.values_list("purpose", flat=True)) == {"data", "gold"}
    assert not crowd.round.assignments.filter(annotator=annotator, is_done=False)


def test_chains_that_are_held_count_against_the_quota(project):
    annotator = started(hire(make.open_round(project, 5))).annotator
    assert [claim(annotator) is not None for _ in range(3)] == [True, True, False]


def test_an_old_draft_is_no_way_past_the_quota(project):
    crowd = hire(make.open_round(project, 3), chains_per_worker=1)
    annotator = started(crowd).annotator
    old = make.draft(annotator)
    release(annotator.assignments.all())
    make.draft(make.annotator(project))
    make.submitted(annotator)
    release(crowd.round.assignments.all())
    with pytest.raises(AssignmentLost, match="all your chains"):
        submit(project, annotator.user, old.key, make.save(old, confirmed=list(CHECKS)))


def test_a_worker_is_served_from_their_own_round_alone(project):
    make.gold(project)
    make.open_round(project)
    crowd = hire(make.open_round(project, 1, team=[make.annotator(project)]))
    make.qualification(project)
    worker = started(crowd)
    assert make.submitted(worker.annotator).round == crowd.round
    assert (visit(worker).status, visit(worker).code) == ("ended_early", "PART42")


def test_skipping_everything_earns_no_completion_code(project):
    worker = started(hire(make.open_round(project, 2)))
    while draft := make.draft(worker.annotator):
        skip(project, worker.annotator.user, draft.key, reason="dont_know")
    assert visit(worker).code == "PART42"


def test_closing_the_link_or_changing_its_terms_leaves_a_worker_as_hired(project):
    crowd = hire(make.open_round(project, 5), chains_per_worker=1)
    worker = started(crowd)
    save_crowd(crowd.round, by=None, is_open=False, chains_per_worker=3)
    make.submitted(worker.annotator)
    assert visit(worker).code == "DONE42"


def test_closing_the_round_gives_the_partial_code(project):
    worker = visit(started(hire(round := make.open_round(project))))
    set_state(round, "closed")
    assert visit(worker).code == "PART42"


def test_in_a_paused_round_a_worker_waits_or_finishes(project):
    crowd = hire(round := make.open_round(project))
    patient, hasty = started(crowd, "a"), started(crowd, "b")
    set_state(round, "paused")
    assert (visit(patient).code, visit(hasty, waits=False).code) == ("", "PART42")
    set_state(round, "open")
    assert (make.draft(patient.annotator).round, make.draft(hasty.annotator)) == (round, None)


def test_someone_who_fails_is_screened_out_until_a_lead_admits_them(project):
    worker = started(with_a_test(project))
    make.submitted(worker.annotator, make.clean())
    assert (visit(worker).status, visit(worker).code) == ("screened_out", "OUT42")
    set_admitted(worker.annotator.results.get(), is_admitted=True)
    assert (visit(worker).status, visit(worker).code) == ("working", "")


def test_someone_who_failed_and_left_is_screened_out_though_their_place_has_gone(project):
    worker = started(crowd := with_a_test(project, max_workers=1))
    make.submitted(worker.annotator, make.clean())
    make.draft(worker.annotator)
    fall_silent(worker)
    started(crowd, "next")
    assert visit(worker).code == "OUT42"


def test_a_worker_can_be_removed_but_gets_no_other_role_round_or_returned_work(project):
    worker = started(hire(make.open_round(project)))
    annotator = worker.annotator
    with pytest.raises(Refusal, match="cannot take it back"):
        make.reviewed(make.submitted(annotator), "returned")
    with pytest.raises(Refusal, match="crowd worker"):
        make.open_round(project, team=[annotator])
    for where, roles in [(project, ["annotator", "ml"]), (make.project("other"), ["annotator"])]:
        with pytest.raises(Refusal, match="crowd worker"):
            set_roles(project=where, user=annotator.user, roles=roles)
    set_roles(project=project, user=annotator.user, roles=[])
    assert visit(worker).status == "stopped"


def test_removing_a_worker_does_not_take_away_a_code_that_they_have_earned(project):
    worker = started(hire(make.open_round(project), chains_per_worker=1))
    make.submitted(worker.annotator)
    set_roles(project=project, user=worker.annotator.user, roles=[])
    assert visit(worker).code == "DONE42"


def test_a_worker_gets_only_the_notes_on_their_round(project, lead, annotator):
    pilot = make.open_round(project, 1)
    shown = make.submitted(annotator)
    set_state(pilot, "closed")
    user = started(hire(round := make.open_round(project))).annotator.user
    for about in [{}, {"round": pilot}, {"annotation": shown}, {"round": round}]:
        last = send_note(Note(project=project, text="Mind the steps.", **about), by=lead)
    assert list(visible_notes(project, user, is_lead=False)) == [last]


def test_a_round_is_not_stuck_while_its_crowd_may_come(project, lead, annotator):
    crowd = hire(round := make.open_round(project, annotators_per_chain=3))
    held = make.draft(started(crowd).annotator)
    change_round(round, team=[annotator])
    assert held.annotator.assignments.exists()
    assert outlook_of(round).obstacles == []
    with pytest.raises(Refusal, match="may yet take them"):
        drop_stuck(round, by=lead)
