import json

import pytest
from django.core.management import CommandError, call_command

from annotation.services.crowd.writes import crowd_of
from tests import make
from tests.crowds import started


def test_it_makes_the_link_and_lists_and_steers_its_workers(project, capsys, tmp_path, client):
    round = make.open_round(project)

    def run(*options):
        call_command("crowd", "--project=trivia", f"--round={round.pk}", *options)
        return capsys.readouterr().out.strip()

    with pytest.raises(CommandError, match="needs the number of workers"):
        run()
    link = run("--max-workers=2", "--chains-per-worker=1", "--screen-out-code=OUT")
    assert link == run() == crowd_of(round).link
    started(crowd_of(round))
    assert "Go on in this browser" in client.get(run("--resume=ada")).text
    with pytest.raises(CommandError, match="Nobody with the id “bo”"):
        run("--stop=bo")

    shown = json.loads(run("--stop=ada", "--no-open", "--json", f"--output={tmp_path / 'pay.csv'}"))
    assert (shown["is_open"], [each["code"] for each in shown["workers"]]) == (False, ["OUT"])
    assert ",ada," in (tmp_path / "pay.csv").read_text()
