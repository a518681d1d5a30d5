"""Sharing a compiled loop between the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from svr_lab.engine.progress import Progress

HELPERS = min((os.cpu_count() or 1) - 1, 7)
# Waking a thread takes about as long as this many nanoseconds of work, with a margin.
WORTH_SHARING = 150_000


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(HELPERS, "solver")


def share(loop: Callable[..., None], *arguments: object, nanoseconds: float, progress: Progress) -> None:
    """Run a loop that claims its pieces from a counter. The caller works too, and never waits for a busy pool."""
    job = (*arguments, np.zeros(1, np.int64), progress.stop_flag)
    helpers = [_pool().submit(loop, *job) for _ in range(min(HELPERS, int(nanoseconds / WORTH_SHARING)))]
    loop(*job)
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    progress.check()
