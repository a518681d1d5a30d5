"""Work that Ctrl+C stops at once, though compiled code hears no signals."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from svr_lab.engine.progress import Progress

T = TypeVar("T")

# On Windows, a wait without a limit doesn't hear Ctrl+C.
SECONDS_BETWEEN_LOOKS = 0.1
# A compiler can't be stopped, and is left to finish by itself after this long.
SECONDS_TO_STOP = 1.0


def interruptible(work: Callable[[Progress], T], progress: Progress) -> T:
    """The main thread only waits for the work, and stops it before passing on a KeyboardInterrupt."""
    if threading.current_thread() is not threading.main_thread():
        return work(progress)
    outcome: Future[T] = Future()
    worker = threading.Thread(target=_deliver, args=(work, progress, outcome), name="svr_lab", daemon=True)
    try:
        worker.start()
        while not wait([outcome], SECONDS_BETWEEN_LOOKS).done:
            pass
    except BaseException:
        progress.stop()
        wait([outcome], SECONDS_TO_STOP)
        raise
    return outcome.result()


def _deliver(work: Callable[[Progress], T], progress: Progress, outcome: Future[T]) -> None:
    try:
        outcome.set_result(work(progress))
    except BaseException as error:
        outcome.set_exception(error)
