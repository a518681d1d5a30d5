"""The order in which jobs run and report. A subclass says on which thread."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.progress import Progress

T = TypeVar("T")
REPORT_EVERY_SECONDS = 0.05


class Job(Progress):
    """What running work is handed: a progress that can also share partial results."""

    def __init__(self, lane: Lane, work: Callable[[Job], Any], callbacks: dict[str, Callable[..., None] | None]):
        super().__init__(self._report)
        self.lane, self.discarded = lane, False
        self._work, self._callbacks = work, callbacks
        self._last_report = 0.0

    def share(self, value: object) -> None:
        """Worker thread: hand a partial result to the `shared` callback."""
        self.lane.post(partial(self._deliver, "shared", value))

    def run(self) -> None:
        """Worker thread."""
        ending: tuple[Any, ...]
        fault = None
        try:
            ending = ("done", self._work(self))
        except Stopped:
            ending = ("stopped",)
        except Refusal as refusal:
            ending = ("refused", refusal.with_traceback(None))
        except MemoryError:
            ending = ("refused", Refusal("There is not enough memory for this."))
        except Exception as error:
            ending, fault = ("refused", Refusal("An unexpected error ended this step.")), error
        self.lane.post(partial(self._finish, ending, fault))

    def _report(self, fraction: float, activity: str) -> None:
        if (now := time.monotonic()) - self._last_report > REPORT_EVERY_SECONDS:
            self._last_report = now
            self.lane.post(partial(self._deliver, "progressed", fraction, activity))

    def _deliver(self, callback: str, *values: object) -> None:
        if not self.discarded and self.lane.alive and (call := self._callbacks[callback]):
            call(*values)

    def _finish(self, ending: tuple[Any, ...], fault: Exception | None) -> None:
        try:
            self._deliver(*ending)
        finally:
            self.lane.job_ended(self)
            del self._work, self._callbacks  # they may hold whole tables
        if fault:
            raise fault  # on the owner's thread, where the application's handler shows and logs it


class Lane:
    """Runs one job at a time and holds one more, which a newer one replaces.

    A lane that `keeps_all` runs every job in turn, as writing files needs. `watchers` hear when it becomes idle.
    """

    def __init__(self, *, keeps_all: bool = False) -> None:
        self.keeps_all = keeps_all
        self.watchers: list[Callable[[], None]] = []
        self._running: Job | None = None
        self._waiting: deque[Job] = deque(maxlen=None if keeps_all else 1)

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def alive(self) -> bool:
        """Whether anyone is left to hear from its jobs."""
        return True

    def submit(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], None],
        refused: Callable[[Refusal], None] | None = None,
        *,
        shared: Callable[[Any], None] | None = None,
        stopped: Callable[[], None] | None = None,
        interrupt: bool = True,
    ) -> None:
        """Without `interrupt` the running job ends and is delivered first, so a drag keeps drawing."""
        if interrupt and not self.keeps_all:
            self.cancel()
        callbacks = {"done": done, "refused": refused, "shared": shared, "stopped": stopped}
        self._waiting.append(Job(self, work, {**callbacks, "progressed": self.show_progress}))
        if not self.busy:
            self._start_next()
            self.show_busy(True)

    def stop(self) -> None:
        """End the work early. What it has shared, or still returns, is delivered."""
        if not self.keeps_all:
            self._waiting.clear()
        if self._running:
            self._running.stop()

    def cancel(self) -> None:
        """End the work, and deliver nothing more of it."""
        self.stop()
        if self._running:
            self._running.discarded = True

    def job_ended(self, job: Job) -> None:
        self._running = None
        if not self.alive:
            return
        if self._waiting:
            self._start_next()
            return
        self.show_busy(False)
        for watcher in self.watchers:
            watcher()

    def _start_next(self) -> None:
        self._running = self._waiting.popleft()
        self.start(self._running)

    def start(self, job: Job) -> None:
        """Have a worker call `job.run`."""
        raise NotImplementedError

    def post(self, call: Callable[[], None]) -> None:
        """Worker thread: have the owner's thread make this call, after those posted before it."""
        raise NotImplementedError

    def show_busy(self, busy: bool) -> None:
        """For a lane that has a display."""

    def show_progress(self, fraction: float, activity: str) -> None:
        """For a lane that has a display."""
