"""Sharing a compiled loop between the cores."""

import ctypes
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.crew import DISMISSED, new_board, serve
from svr_lab.engine.solvers.limits import cores

HELPERS = min(cores() - 1, 7)
# Waking a thread takes about as long as this many nanoseconds of work, with a margin.
WORTH_SHARING = 150_000
# Less is enough for a call to the board, where a helper stays for the next job.
WORTH_CALLING = 40_000


class _Crew:
    def __init__(self) -> None:
        self.pool, self._calls = ThreadPoolExecutor(max(HELPERS, 1), "solver"), dict[int, Future[None]]()
        if sys.platform == "win32":
            yielding = ctypes.windll.kernel32.SwitchToThread
        else:
            yielding = ctypes.CDLL(None).sched_yield
        self.board = new_board(ctypes.cast(yielding, ctypes.c_void_p).value or 0)

    def call(self, helpers: int) -> None:
        """A helper that is at the board may be about to leave it, so a call to each is always kept waiting."""
        self.board[DISMISSED] = False
        for place in range(helpers):
            if not (last := self._calls.get(place)) or last.running() or last.done():
                with suppress(RuntimeError):  # Python is ending, or has no thread to give
                    self._calls[place] = self.pool.submit(serve, self.board)

    def borrow(self, helpers: int, work: Callable[[], None]) -> list[Future[None]]:
        """For work that is started from Python, which the helpers must leave the board to take up."""
        self.board[DISMISSED] = helpers > 0
        return [self.pool.submit(work) for _ in range(helpers)]


_crew = cache(_Crew)

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_crew.cache_clear)  # a child has the pool but not its threads


def board_for(nanoseconds: float) -> Ints:
    """The board for a loop that shares itself, with as many helpers called to it as so much work is worth."""
    crew = _crew()
    crew.call(min(HELPERS, int(nanoseconds / WORTH_CALLING)))
    return crew.board


def share(loop: Callable[..., None], *arguments: object, nanoseconds: float, progress: Progress) -> None:
    """Run a loop that claims its pieces from a counter. The caller works too, and never waits for a busy pool."""
    job = (*arguments, np.zeros(1, np.int64), progress.stop_flag)
    helpers = _crew().borrow(min(HELPERS, int(nanoseconds / WORTH_SHARING)), partial(loop, *job))
    loop(*job)
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    progress.check()
