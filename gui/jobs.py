"""The only threads. Work runs in a worker; every callback runs on the GUI thread."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.progress import Progress

T = TypeVar("T")
REPORT_EVERY_SECONDS = 0.05


class _Relay(QObject):
    """Carries calls to the GUI thread. It outlives every lane, so a worker never touches a deleted object."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.workers: dict[Job, threading.Thread] = {}
        self._calls: deque[Callable[[], None]] = deque()
        self._turn = QTimer(self, singleShot=True, interval=0)
        self._turn.timeout.connect(self._call_next)
        self.posted.connect(self._queue, Qt.ConnectionType.QueuedConnection)

    def _queue(self, call: Callable[[], None]) -> None:
        self._calls.append(call)
        self._turn.start()

    def _call_next(self) -> None:
        """One for each turn of the event loop. Posted calls and their repaints would run on unbroken."""
        call = self._calls.popleft()
        if self._calls:
            self._turn.start()
        call()


@cache
def _relay() -> _Relay:
    return _Relay()


class Job(Progress):
    """What running work is handed: a progress that can also share partial results."""

    def __init__(self, lane: Lane, work: Callable[[Job], Any], callbacks: dict[str, Callable[..., None] | None]):
        super().__init__(self._report)
        self.discarded = False
        self._lane, self._work, self._callbacks = lane, work, callbacks
        self._last_report = 0.0

    def share(self, value: object) -> None:
        """Worker thread: hand a partial result to the `shared` callback."""
        _relay().posted.emit(partial(self._deliver, "shared", value))

    def _report(self, fraction: float, activity: str) -> None:
        if (now := time.monotonic()) - self._last_report > REPORT_EVERY_SECONDS:
            self._last_report = now
            _relay().posted.emit(partial(self._deliver, "progressed", fraction, activity))

    def _run(self) -> None:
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
        _relay().posted.emit(partial(self._finish, ending, fault))

    def _deliver(self, callback: str, *values: object) -> None:
        if not self.discarded and isValid(self._lane) and (call := self._callbacks[callback]):
            call(*values)

    def _finish(self, ending: tuple[Any, ...], fault: Exception | None) -> None:
        _relay().workers.pop(self, None)
        try:
            self._deliver(*ending)
        finally:
            if isValid(self._lane):
                self._lane._start_next()
            del self._work, self._callbacks  # they may hold whole tables
        if fault:
            raise fault  # on the GUI thread, where the application's handler shows and logs it


class Lane(QObject):
    """Runs one job at a time and holds one more, which a newer one replaces."""

    progressed = Signal(float, str)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: Job | None = None
        self._pending: Job | None = None
        _relay()  # made here, so that it lives on the GUI thread

    @property
    def busy(self) -> bool:
        return self._running is not None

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
        if interrupt:
            self.cancel()
        callbacks = {"done": done, "refused": refused, "shared": shared, "stopped": stopped}
        self._pending = Job(self, work, {**callbacks, "progressed": self.progressed.emit})
        if not self.busy:
            self._start_next()
            self.busy_changed.emit(True)

    def stop(self) -> None:
        """End the work early. What it has shared, or still returns, is delivered."""
        self._pending = None
        if self._running:
            self._running.stop()

    def cancel(self) -> None:
        """End the work, and deliver nothing more of it."""
        self.stop()
        if self._running:
            self._running.discarded = True

    def _start_next(self) -> None:
        self._running, self._pending = self._pending, None
        if self._running is None:
            self.busy_changed.emit(False)
            return
        worker = _relay().workers[self._running] = threading.Thread(target=self._running._run, daemon=True)
        worker.start()


def idle() -> bool:
    return not _relay().workers


def shut_down(patience_seconds: float = 3.0) -> bool:
    """Stop all work, and say whether it ended in time."""
    workers = dict(_relay().workers)
    for job in workers:
        job._lane.cancel()
    deadline = time.monotonic() + patience_seconds
    for worker in workers.values():
        worker.join(max(deadline - time.monotonic(), 0))
    return not any(worker.is_alive() for worker in workers.values())
