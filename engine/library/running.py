"""Running the engine for a Python caller: Ctrl+C stops it, and a refusal is a ValueError."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress

T = TypeVar("T")

# On Windows, a wait without a limit doesn't hear Ctrl+C.
SECONDS_BETWEEN_LOOKS = 0.1
# A compiler can't be stopped, and is left to finish by itself after this long.
SECONDS_TO_STOP = 1.0


@contextmanager
def refusals_as_value_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        hint = " Pass force=True to replace it." if refusal.flag == "--force" else ""
        raise ValueError(f"{refusal}{hint}") from None


def run(work: Callable[[Progress], T], brief: bool = False) -> T:
    """Compiled code hears no signals, so unless the work is `brief` the main thread only waits for it."""
    progress = Progress()
    with refusals_as_value_errors():
        if brief or threading.current_thread() is not threading.main_thread():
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
