"""A model's weights in CTranslate2's format, converted once and kept in the home."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from ctranslate2.converters import TransformersConverter
from django.conf import settings
from filelock import FileLock

from accounts.refusal import Refusal
from annotation.text.fingerprints import fingerprint
from generation import hardware
from generation.checkpoints import Checkpoint

# For each parameter: in fp32 as it is read, and again as it is written.
_BYTES_TO_CONVERT = 8
# CTranslate2 converts more kinds. These are tested to reply as they do in transformers.
# In int8, gpt2 no longer knows the capital of France, so causal models stay in fp32.
PRECISIONS = {"t5": "int8", "gpt2": "float32", "gptj": "float32", "llama": "float32"}


class Unconvertible(Refusal):
    """Its kind is known, but not one of its parts, such as the way it counts positions."""


def precision_for(checkpoint: Checkpoint) -> str | None:
    """None where it is of another kind, or there is too little memory to convert it."""
    has_room = checkpoint.parameters * _BYTES_TO_CONVERT <= hardware.memory_of("cpu")
    return PRECISIONS.get(checkpoint.config.model_type) if has_room else None


def converted(checkpoint: Checkpoint, precision: str, *, announce: Callable[[str], None]) -> Path:
    checkpoint.download()
    folder: Path = settings.HOME / "converted" / _key(checkpoint, precision)
    partial = folder.with_suffix(".partial")
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            announce(f"Converting {checkpoint.name} for the CPU, which is done once")
            shutil.rmtree(partial, ignore_errors=True)
            try:
                _Converter(checkpoint).convert(str(partial), quantization=precision)
            except (NotImplementedError, KeyError, ValueError) as error:
                raise Unconvertible(
                    f"CTranslate2 cannot convert {checkpoint.name}: {error}. "
                    "Choose transformers as the engine."
                ) from error
            partial.rename(folder)
    return folder


def _key(checkpoint: Checkpoint, precision: str) -> str:
    """A commit never changes, but someone may save another model over a folder."""
    files = sorted(checkpoint.folder.iterdir()) if not checkpoint.commit else []
    changes = [f"{file.name} {file.stat().st_mtime_ns}" for file in files]
    return fingerprint(ctranslate2.__version__, precision, str(checkpoint.folder), *changes)


class _Converter(TransformersConverter):  # type: ignore[misc]
    """Loads through the checkpoint, which refuses what is incomplete."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(str(checkpoint.folder))
        self._checkpoint = checkpoint

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self._checkpoint.load_model(torch.float32)

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        return self._checkpoint.load_tokenizer()
