"""Training in several processes of one machine, as `accelerate launch` starts them.

The first does all that a single process would, and tells the others what to train. They open
no database. If one of them ends early, the launcher ends the rest.
"""

import os
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from accelerate import PartialState
from accelerate.utils import broadcast_object_list

from generation import hardware
from generation.catalogue import UsableModel
from generation.model_files import ModelFiles
from training.config import TrainingConfig
from training.encoding import Example
from training.finetuning import FineTuning

# The others wait while the first freezes the snapshot and downloads the model.
_PATIENCE = timedelta(hours=6)


@dataclass(frozen=True)
class Orders:
    base: Path
    config: TrainingConfig
    seed: int
    examples: list[Example]
    validation: list[Example]
    folder: Path


def lead(orders: Orders) -> None:
    if "WORLD_SIZE" in os.environ:
        _exchange(orders)


def follow() -> None:
    orders = _exchange(None)
    base = ModelFiles(UsableModel(str(orders.base), local_folder=orders.base))
    tuning = FineTuning(base, orders.config, seed=orders.seed)
    tuning.train(orders.examples, orders.validation, orders.folder, None)


def _exchange(orders: Orders | None) -> Orders:
    PartialState(cpu=hardware.best_device() == "cpu", timeout=_PATIENCE)
    [received] = broadcast_object_list([orders])
    return received  # type: ignore[no-any-return]
