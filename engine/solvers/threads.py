"""Sharing a compiled loop between the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from svr_lab.engine.progress import Progress


def _cores() -> int:
    """Those that this process may use. joblib gives each of its workers a share through OMP_NUM_THREADS."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(allowed, int(share) or allowed) if share.isdecimal() else allowed


HELPERS = min(_cores() - 1, 7)
# Waking a thread takes about as long as this many nanoseconds of work, with a margin.
WORTH_SHARING = 150_000


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(HELPERS, "solver")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has the pool but not its threads


def share(loop: Callable[..., None], *arguments: object, nanoseconds: float, progress: Progress) -> None:
    """Run a loop that claims its pieces from a counter. The caller works too, and never waits for a busy pool."""
    job = (*arguments, np.zeros(1, np.int64), progress.stop_flag)
    helpers = [_pool().submit(loop, *job) for _ in range(min(HELPERS, int(nanoseconds / WORTH_SHARING)))]
    loop(*job)
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    progress.check()
