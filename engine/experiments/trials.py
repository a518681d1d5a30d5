"""Running independent trials on several threads, with results that don't depend on how many there are."""

import os
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.progress import Progress

T = TypeVar("T")

UPDATE_SECONDS = 0.25
MOST_THREADS = 64


@dataclass(frozen=True)
class Runner(Generic[T]):
    """How to run. `on_update` is given the outcome so far, a few times a second, on the calling thread."""

    progress: Progress = field(default_factory=Progress)
    on_update: Callable[[T], None] | None = None
    threads: int | None = None

    def run(self, block: Callable[[int, Progress], Floats], blocks: int, summarise: Callable[[Floats, float], T]) -> T:
        """Summarise the blocks' arrays, joined in order along their first axis, with the seconds that they took.

        A stop keeps the blocks that are finished, and raises Stopped only if there are none.
        """
        threads = min(os.cpu_count() or 1, 8) if self.threads is None else self.threads
        if not 1 <= threads <= MOST_THREADS:
            raise Refusal(f"The number of threads must be from 1 to {MOST_THREADS}, not {threads}.")
        done: list[Floats] = []
        started = next_update = time.perf_counter()

        def outcome() -> T:
            return summarise(np.concatenate(done), time.perf_counter() - started)

        # The trials fill the cores already, and threads within each small matrix product only get in their way.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool, suppress(Stopped):
            pending = deque(pool.submit(block, index, self.progress.silent()) for index in range(min(threads, blocks)))
            while pending:
                if (index := len(done) + len(pending)) < blocks:
                    pending.append(pool.submit(block, index, self.progress.silent()))
                done.append(pending.popleft().result())
                self.progress.report(len(done) / blocks, "Running trials")
                if self.on_update and pending and (now := time.perf_counter()) >= next_update:
                    self.on_update(outcome())
                    # However long summaries come to take, the trials keep most of the time.
                    next_update = now + max(UPDATE_SECONDS, 5 * (time.perf_counter() - now))
        if not done:
            raise Stopped
        return outcome()
