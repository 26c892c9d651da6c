import re

import pytest
from django.test import Client
from django.urls import reverse

from annotation.services.crowd.writes import SETTINGS, crowd_of
from refusals import Refusal
from tests import make
from tests.crowds import hire, started


@pytest.fixture
def client(lead, signed_in):
    return signed_in(lead)


def test_a_lead_makes_the_link_from_the_rounds_page_and_closes_it(project, client):
    round = make.open_round(project)
    url = reverse("crowd_settings", args=["trivia", round.pk])
    assert url in client.get(round.get_absolute_url()).text
    form = client.get(url).context["form"]
    sent = {name: form[name].value() for name in SETTINGS}
    reply = client.post(url, sent | {"max_workers": 2, "chains_per_worker": 4}, follow=True)

    crowd = crowd_of(round)
    assert f"/crowd/{crowd.key}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}" in reply.text
    assert crowd.completion_code == sent["completion_code"]
    assert "about 5 assignments short" in reply.text
    client.post(reverse("switch_crowd", args=["trivia", round.pk]))
    assert not crowd_of(round).is_open


def test_a_lead_finds_a_worker_lets_them_back_in_and_stops_them(project, client):
    crowd = hire(make.open_round(project))
    worker, _ = started(crowd, "5f2b"), started(crowd, "61aa")
    for search in ("5F2", str(worker)):
        found = client.get(crowd.get_absolute_url(), {"search": search}).context["records"]
        assert [each.platform_id for each in found] == ["5f2b"]

    url = reverse("crowd_worker", args=["trivia", worker.pk])
    [link] = re.findall(r'value="(http[^"]*)"', client.post(url, {"resume": 1}, follow=True).text)
    assert "5f2b" in Client().get(link).text
    assert link not in client.get(url).text
    assert "OUT42" in client.post(url, {"stop": 1}, follow=True).text


def test_workers_stay_off_the_lists_of_the_team(project, client):
    worker = started(hire(make.open_round(project)))
    other = make.open_round(project)
    for url in ("/p/trivia/team/", "/p/trivia/rounds/new/", other.get_absolute_url()):
        assert str(worker) not in client.get(url).text


def test_nobody_is_hired_for_a_qualification_that_they_could_not_reach(project, client):
    make.gold(project)
    first = make.qualification(project)
    make.gold(project)
    second = make.qualification(project, qualification=first)
    crowd = hire(make.open_round(project, qualification=second))
    assert "requires another qualification" in client.get(crowd.get_absolute_url()).text
    with pytest.raises(Refusal, match="not taking new workers"):
        started(crowd)
