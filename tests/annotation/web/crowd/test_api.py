import pytest

from annotation.services.crowd.writes import crowd_of
from tests import make
from tests.api import Caller
from tests.crowds import hire, started

SIZES = {"max_workers": 3, "chains_per_worker": 2}


def test_a_put_makes_the_link_and_then_changes_only_what_it_names(project, lead):
    caller, path = Caller(lead), f"rounds/{make.open_round(project).pk}/crowd/"
    assert caller.fails("GET", path) == (404, "not_found")
    assert caller.fails("PUT", path, max_workers=3) == (409, "refused")
    made = caller.put(path, **SIZES, id_parameter="workerId")
    assert (made["return_url"], made["places_left"], "?" in made["link"]) == ("", 3, False)
    assert caller.put(path, is_open=False) == made | {"is_open": False} == caller.get(path)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("max_workers", 0),
        ("id_parameter", "a&b"),
        ("completion_code", "=1+1"),
        ("return_url", "javascript:alert(1)"),
    ],
)
def test_a_bad_setting_is_named(project, lead, field, value):
    path = f"rounds/{make.open_round(project).pk}/crowd/"
    assert Caller(lead).fails("PUT", path, **SIZES | {field: value})[:3] == (400, "invalid", field)


def test_a_qualification_and_codes_that_would_pay_the_screened_out_are_refused(project, lead):
    make.gold(project)
    same = {"completion_code": "A", "screen_out_code": "A"}
    fixed = {"return_url": "https://app.prolific.com/submissions/complete?cc=A"}
    batch = make.open_round(project)
    for round, more in [(make.qualification(project), {}), (batch, same), (batch, fixed)]:
        path = f"rounds/{round.pk}/crowd/"
        assert Caller(lead).fails("PUT", path, **SIZES, **more) == (409, "refused")


def test_it_lists_a_rounds_workers_and_stops_only_those_who_have_no_code(project, lead):
    caller, crowd = Caller(lead), hire(make.open_round(project), chains_per_worker=1)
    finished, idle = started(crowd, "007"), started(crowd, "bo")
    started(hire(make.open_round(project)))
    make.submitted(finished.annotator)
    path = f"rounds/{crowd.round_id}/crowd/workers/"
    assert caller.listed(path, "platform_id") == ["007", "bo"]
    assert caller.fails("POST", f"{path}{finished.pk}/stop/") == (409, "refused")
    assert caller.post(f"{path}{idle.pk}/stop/")["status"] == "stopped"
    assert "/crowd/resume/" in caller.post(f"{path}{idle.pk}/resume-link/")["link"]


def test_deleting_a_draft_round_takes_its_link_along(project, lead):
    caller = Caller(lead)
    make.chain(project)
    round = project.rounds.get(pk=caller.post("rounds/")["id"])
    hire(round)
    caller.delete(f"rounds/{round.pk}/")
    assert crowd_of(round) is None
