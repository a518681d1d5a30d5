"""A line of progress for a person at a terminal. Scripts and logs get none."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from svr_lab.engine.interruption import T, interruptible
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.plain_text import one_line

EVERY_SECONDS = 0.2
LINE_WIDTH = 79


def watched(work: Callable[[Progress], T]) -> T:
    """A command's long work, which shows its progress and which Ctrl+C stops."""
    with terminal_progress() as progress:
        return interruptible(work, progress)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """The line appears only for work that lasts, and is wiped when that ends."""
    began = last = time.monotonic()

    def show(fraction: float, activity: str) -> None:
        nonlocal last
        if (now := time.monotonic()) - last > EVERY_SECONDS:
            last = now
            _overwrite(f"{one_line(activity) or 'Working'}: {fraction:.0%}")

    try:
        yield Progress(show if sys.stderr.isatty() else None)
    finally:
        if last != began:
            _overwrite("")


def _overwrite(line: str) -> None:
    print(line[-LINE_WIDTH:].ljust(LINE_WIDTH), end="\r", file=sys.stderr, flush=True)
