"""Polling until something has ended, with a progress bar."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from tqdm.auto import tqdm

from chainmark_client.errors import WaitTimeout

_FIRST_PAUSE, _GROWTH = 0.1, 1.5

logger = logging.getLogger("chainmark_client")


@dataclass(frozen=True)
class Progress:
    has_ended: bool
    done: int
    # 0 where it is not known.
    total: int
    activity: str = ""
    # Why it will not end unless someone acts.
    obstacle: str = ""


def wait(
    poll: Callable[[], Progress],
    *,
    path: str,
    timeout: float | None,
    longest_pause: float,
    progress: bool | None,
) -> None:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    pause, shown = _FIRST_PAUSE, Progress(False, 0, 0)
    with tqdm(desc=path, unit="", disable=None if progress is None else not progress) as bar:
        while True:
            now = poll()
            _draw(bar, now, shown)
            if now.has_ended:
                return
            if now.obstacle and now.obstacle != shown.obstacle:
                with tqdm.external_write_mode():
                    logger.warning("%s: %s", path, now.obstacle)
            if (left := deadline - time.monotonic()) <= 0:
                message = f"{path} has not ended after {timeout:g} s. {now.obstacle}"
                raise WaitTimeout(message.strip(), path=path)
            time.sleep(min(pause, left))
            pause, shown = min(pause * _GROWTH, longest_pause), now


def _draw(bar: "tqdm[NoReturn]", now: Progress, shown: Progress) -> None:
    # Each stage of a job counts from 0, and the last stage's speed says nothing of the next's.
    if now.total != shown.total or now.done < shown.done:
        bar.total = now.total or None
        bar.reset(bar.total)
    bar.update(now.done - bar.n)
    bar.set_postfix_str(now.activity)
