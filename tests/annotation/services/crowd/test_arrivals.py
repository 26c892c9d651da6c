import pytest

from accounts.models import User
from accounts.secrets import new_secret
from annotation.models.crowd import Crowd
from annotation.services.crowd.arrivals import StillAtWork, read_id, start
from annotation.services.crowd.writes import save_crowd, stop_worker
from annotation.services.rounds.quota import places_left
from annotation.services.rounds.writes import set_state
from refusals import Refusal
from tests import make
from tests.annotation.services.rounds.test_claims import at_once
from tests.crowds import fall_silent, hire, started, visit, with_a_test


@pytest.mark.parametrize(
    "values",
    [
        *([], [""], [" "], ["{{%PROLIFIC_PID%}}"], ["${workerId}"], ["%SURVEY_CODE%"]),
        *(["PROLIFIC_PID"], ["undefined"], ["=1+1"], ["a\0b"], ["a" * 101], ["one", "two"]),
    ],
)
def test_what_is_no_id_is_refused(values):
    with pytest.raises(Refusal, match="Open the study from the platform"):
        read_id(Crowd(), values)


def test_an_id_may_come_twice_or_beside_its_placeholder():
    assert read_id(Crowd(), ["{{%PROLIFIC_PID%}}", "5f2b ", "5f2b"]) == "5f2b"


def attempt(crowd, platform_id, secret=None):
    try:
        return start(Crowd.objects.get(pk=crowd.pk), platform_id, secret or new_secret())
    except Refusal:
        return None


def test_the_cap_holds_when_many_arrive_and_come_back_at_once(transactional_db, project):
    crowd = hire(make.open_round(project, 9), max_workers=3)
    silent = [started(crowd, name) for name in ("a", "b")]
    for worker in silent:
        fall_silent(worker)

    def arrive(who):
        return attempt(crowd, who) if isinstance(who, str) else visit(who)

    at_once(arrive, [*"uvwxyz", *silent])
    assert crowd.workers.filter(status="working").count() == 3
    assert User.objects.count() == crowd.workers.count()


def test_one_id_gets_one_account_however_often_it_is_sent(transactional_db, project):
    crowd, secret = hire(make.open_round(project)), new_secret()
    assert all(at_once(lambda _: attempt(crowd, "ada", secret), range(3)))
    rivals = at_once(lambda _: attempt(crowd, "bo"), range(3))
    assert (sum(map(bool, rivals)), crowd.workers.count()) == (1, 2)


def test_those_who_fail_are_stopped_or_fall_silent_free_their_place(project):
    crowd = with_a_test(project, max_workers=1)
    failing = started(crowd, "a")
    make.submitted(failing.annotator, make.clean())
    assert not attempt(crowd, "b")
    visit(failing)
    stop_worker(started(crowd, "b"), by=None)
    fall_silent(silent := started(crowd, "c"))
    started(crowd, "d")
    assert (visit(silent).status, visit(silent).code) == ("timed_out", "PART42")
    assert places_left(crowd) == 0


def test_someone_who_left_after_their_last_chain_keeps_their_place_and_their_code(project):
    crowd = hire(make.open_round(project, 5), max_workers=2, chains_per_worker=1)
    make.submitted((worker := started(crowd, "a")).annotator)
    fall_silent(worker)
    started(crowd, "b")
    assert not attempt(crowd, "c")
    assert visit(worker).code == "DONE42"


def test_someone_who_was_away_goes_on_while_there_is_a_place(project):
    crowd = hire(make.open_round(project), max_workers=2)
    fall_silent(worker := started(crowd, "a"))
    started(crowd, "b")
    assert crowd.workers.get(pk=worker.pk).status == "away"
    assert visit(worker).status == "working"


def test_nobody_starts_where_they_could_not_work(project):
    crowd = with_a_test(project, chains=1)
    for round in (crowd.round, crowd.round.qualification):
        set_state(round, "paused")
        assert not attempt(crowd, "a")
        set_state(round, "open")
    save_crowd(crowd.round, by=None, is_open=False)
    assert not attempt(crowd, "a")
    save_crowd(crowd.round, by=None, is_open=True)
    worker = started(crowd, "a")
    make.submitted(worker.annotator)
    visit(worker)
    with pytest.raises(Refusal, match="no work left"):
        started(crowd, "b")


def test_a_worker_keeps_their_account_and_their_pass_in_a_later_round(project):
    first, secret = with_a_test(project, chains=2, chains_per_worker=1), new_secret()
    chains = [each.chain for each in first.round.assignments.order_by("position")]
    second = hire(make.open_round(project, chains, qualification=first.round.qualification))
    worker = start(first, "ada", secret)
    make.submitted(worker.annotator)
    visit(worker)
    with pytest.raises(StillAtWork):
        start(second, "ada", secret)
    make.submitted(worker.annotator)
    visit(worker)
    with pytest.raises(Refusal, match="another id"):
        start(second, "bo", secret)

    again = start(second, "ada", secret)
    draft = make.draft(again.annotator)
    assert (again.annotator, draft.round, draft.chain) == (
        worker.annotator,
        second.round,
        chains[1],
    )
    assert visit(worker).code == "DONE42"


def test_the_id_alone_does_not_lead_to_the_account_of_an_earlier_round(project):
    one, other = (started(hire(make.open_round(project))) for _ in range(2))
    assert one.annotator.user != other.annotator.user
