"""The first script in docs/client.md, as a person runs it."""

import os
import re
import subprocess
import sys
from ast import literal_eval
from contextlib import suppress
from queue import Empty, Queue

import pytest

from accounts.tokens import make_token
from annotation.models.rounds import Round
from generation.engines.loader import unload
from tests import make
from tests.client.fakes import start_workers
from tests.generation.fakes import work_through


def annotate(round):
    annotator = make.annotator(round.project)
    for _ in range(round.place_count):
        make.submitted(annotator, make.flawed(steps=()))


@pytest.mark.model
def test_it_goes_from_questions_to_an_evaluated_model(
    live_server, hub_model, tmp_path, monkeypatch, pytestconfig, request
):
    root = pytestconfig.rootpath
    script = re.search(r"```python\n(.*?)```", (root / "docs/client.md").read_text(), re.DOTALL)[1]
    hub_model(re.search(r'model = "(.*)"', script)[1])
    request.addfinalizer(unload)
    environment = os.environ | {
        "CHAINMARK_URL": live_server.url,
        "CHAINMARK_TOKEN": make_token(make.user(is_superuser=True), name="The loop"),
        "PYTHONPATH": str(root / "client"),
        "no_proxy": "*",
    }

    # This process is the workers and the annotator.
    start_workers()
    woken, unannotated = Queue(), Round.objects.filter(state="open", annotations=None)
    monkeypatch.setattr("jobs.services.wake", woken.put)
    command, printed = [sys.executable, "-c", script], subprocess.PIPE
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=printed) as process:
        try:
            while process.poll() is None:
                with suppress(Empty):
                    work_through(woken.get(timeout=0.1))
                for round in unannotated.all():
                    annotate(round)
        finally:
            process.kill()
        lines = process.stdout.read().decode().splitlines()

    assert process.returncode == 0
    pairs, answers = map(literal_eval, lines)
    assert ["Penguins cannot fly." in pair["chosen"] for pair in pairs] == [True, True]
    evaluation = Round.objects.get().project.runs.get().evaluations.get()
    assert answers
    assert answers == evaluation.report["answers"]
