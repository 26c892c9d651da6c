"""Keeps one model loaded, so that a job's next chunk need not wait for it."""

import gc
from collections.abc import Callable

from generation.catalogue import UsableModel
from generation.engines.interface import Engine

_loaded: dict[UsableModel, Engine] = {}


def engine_for(model: UsableModel, *, announce: Callable[[str], None]) -> Engine:
    if model not in _loaded:
        unload()
        # Only now, since importing torch takes seconds that the job's page should account for.
        announce("Starting")
        from generation.engines.transformers import TransformersEngine

        _loaded[model] = TransformersEngine(model, announce=announce)
    return _loaded[model]


def unload() -> None:
    _loaded.clear()
    gc.collect()
