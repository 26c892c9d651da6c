import pytest

from accounts.refusal import Refusal
from tests import make
from training.examples import Method
from training.starting import start_run


def start(project, **options):
    return start_run(project=project, method=Method.MULTITASK, by=None, **options)


def test_a_run_waits_on_the_gpu_queue_with_a_snapshot_to_freeze(project):
    make.annotation(make.chain(project))
    run = start(project)
    assert (run.job.queue, run.base_model) == ("gpu", "google/flan-t5-base")
    assert run.snapshot.frozen_at is None
    with pytest.raises(Refusal, match="not frozen yet"):
        start(project, snapshot=run.snapshot)
    with pytest.raises(Refusal, match="another project"):
        start(make.project("other"), snapshot=run.snapshot)


def test_refuses_at_once_when_there_is_nothing_to_learn_from(project):
    make.annotation(make.chain(project), state="rejected")
    make.annotation(make.chain(make.project("other")))
    with pytest.raises(Refusal, match="No annotation counts yet"):
        start(project)
    make.annotation(make.chain(project, of=make.question(project, split="test")))
    with pytest.raises(Refusal, match="never enter training"):
        start(project)
    assert not project.snapshots.exists()
