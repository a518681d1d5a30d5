"""The only threads. Work runs in a worker; every callback runs on the GUI thread."""

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from svr_lab.engine.document import lanes
from svr_lab.engine.document.lanes import Job

__all__ = ["Job", "Lane", "idle", "shut_down", "writing"]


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


class Lane(lanes.Lane, QObject):
    """A lane whose jobs each have a thread. It falls silent when its parent is deleted."""

    progressed = Signal(float, str)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject, *, keeps_all: bool = False) -> None:
        QObject.__init__(self, parent)
        lanes.Lane.__init__(self, keeps_all=keeps_all)
        _relay()  # made here, so that it lives on the GUI thread

    @property
    def alive(self) -> bool:
        return isValid(self)

    def start(self, job: Job) -> None:
        worker = _relay().workers[job] = threading.Thread(target=job.run, daemon=True)
        worker.start()

    def post(self, call: Callable[[], None]) -> None:
        _relay().posted.emit(call)

    def job_ended(self, job: Job) -> None:
        del _relay().workers[job]
        super().job_ended(job)

    def show_busy(self, busy: bool) -> None:
        self.busy_changed.emit(busy)

    def show_progress(self, fraction: float, activity: str) -> None:
        self.progressed.emit(fraction, activity)


def idle() -> bool:
    return not _relay().workers


def writing() -> bool:
    """Whether a job that must not be dropped is running."""
    return any(job.lane.keeps_all for job in _relay().workers)


def shut_down(patience_seconds: float = 3.0) -> bool:
    """Stop all work, and say whether it ended in time."""
    workers = dict(_relay().workers)
    for job in workers:
        job.lane.cancel()
    deadline = time.monotonic() + patience_seconds
    for worker in workers.values():
        worker.join(max(deadline - time.monotonic(), 0))
    return not any(worker.is_alive() for worker in workers.values())
