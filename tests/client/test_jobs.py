import pytest

from chainmark_client import Client, JobFailed, WaitTimeout
from jobs.models import Worker
from tests import make
from tests.client.fakes import reply

pytestmark = pytest.mark.one_database


def test_a_failed_job_raises_the_site_s_message(trivia):
    rows = [{"question": "Can owls fly?", "answer": "yes"}, {"question": "Why?", "answer": "so"}]
    with pytest.raises(JobFailed, match=r"1 faulty row\.\nLine 2, “answer”") as raised:
        trivia.import_rows(rows)
    error = raised.value
    assert (error.code, str(error)) == ("failed", trivia.get(error.path)["job"]["failure"])


def test_a_job_with_no_worker_says_so_and_outlasts_the_wait(trivia, project, clock, caplog):
    make.question(project)
    Worker.objects.all().delete()
    work, clock.meanwhile = clock.meanwhile, None
    with pytest.raises(WaitTimeout, match=r"after 1 s\. No worker is running") as raised:
        trivia.snapshot(timeout=1)
    assert sum(clock.pauses) == pytest.approx(1)
    assert caplog.text.count("No worker is running") == 1

    clock.meanwhile = work
    assert trivia.job(raised.value.path).wait()["counts"]["questions"] == 1


def test_a_job_can_be_cancelled_and_tried_again(trivia, project):
    make.question(project)
    job = trivia.start("snapshots")
    job.cancel()
    with pytest.raises(JobFailed) as raised:
        job.wait()
    assert raised.value.code == "cancelled"
    assert job.retry().wait()["job"]["state"] == "done"


def test_an_undo_is_waited_for_and_not_its_import(trivia):
    imported = trivia.import_rows([{"question": "Can owls fly?"}])
    assert trivia.start(f"imports/{imported['id']}/undo").wait()["undone_at"]
    assert trivia.list("questions") == []


@pytest.mark.parametrize(("progress", "is_drawn"), [(True, True), (None, False)])
def test_the_bar_follows_each_stage(server, capsys, progress, is_drawn):
    stages = [("running", "Checking", 5, 8), ("running", "Storing", 1, 4), ("done", "", 4, 4)]
    keys = ["state", "activity", "done", "total"]
    server.replies += [reply({"slug": "trivia"})]
    server.replies += [reply(dict(zip(keys, stage, strict=True))) for stage in stages]
    server.replies += [reply({"id": 7})]
    with Client(server.url, "cm_secret", progress=progress) as client:
        assert client.project("trivia").job("imports/7").wait() == {"id": 7}
    drawn = capsys.readouterr().err
    assert {part in drawn for part in ("imports/7/", "5/8", "Checking", "1/4", "4/4")} == {is_drawn}
