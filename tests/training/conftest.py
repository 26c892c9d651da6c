import pytest

from tests import make
from tests.generation.fakes import tiny_gptj
from training.config import TrainingConfig
from training.examples import Method
from training.starting import start_run


@pytest.fixture
def base(tmp_path):
    return tiny_gptj(tmp_path / "base")


@pytest.fixture
def start(project, base):
    """`start()` starts a short run of a tiny model on one annotation."""
    make.annotation(make.chain(project))

    def start(method=Method.MULTITASK, **options):
        config = TrainingConfig(max_steps=3)
        return start_run(
            project=project, method=method, model=base, config=config, by=None, **options
        )

    return start
