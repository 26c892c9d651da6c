import pytest

from training.config import TrainingConfig


@pytest.mark.parametrize(
    ("examples", "max_steps", "steps"), [(15, None, 30), (4_420, None, 1_105), (15, 3, 3)]
)
def test_a_run_is_neither_too_short_nor_longer_than_asked(examples, max_steps, steps):
    assert TrainingConfig(max_steps=max_steps).steps_for(examples) == steps
