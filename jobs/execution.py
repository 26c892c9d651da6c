"""Runs a job's function on a chunk, and words whatever goes wrong."""

import errno
import traceback

from django.conf import settings
from django.utils.module_loading import import_string

from accounts.refusal import Refusal
from jobs.attempts import Attempt, Superseded
from jobs.models import BEAT
from jobs.repeating import repeating

OUT_OF_MEMORY = (
    "There is too little memory for this job. "
    "Choose a smaller model or batch, or run the worker on a larger machine."
)


def execute(attempt: Attempt) -> None:
    try:
        with repeating(attempt.beat, seconds=BEAT.total_seconds()):
            import_string(settings.JOB_KINDS[attempt.job.kind])(attempt)
    except Superseded:
        pass
    except Refusal as refusal:
        attempt.fail(str(refusal))
    except Exception as error:
        attempt.log(traceback.format_exc())
        attempt.fail(_explain(error))


def is_out_of_memory(error: Exception) -> bool:
    # torch words it differently for the CPU, CUDA and MPS, and only CUDA has a class for it.
    signs = ("out of memory", "can't allocate memory")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def _explain(error: Exception) -> str:
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space, then try again."
    return f"The job met an unexpected fault. {type(error).__name__}: {error}"
