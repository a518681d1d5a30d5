"""A line of progress for a person at a terminal. Scripts and logs get none."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from svr_lab.engine.progress import Progress

EVERY_SECONDS = 0.2
LINE_WIDTH = 50


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """The line appears only for work that lasts, and is wiped when that ends."""
    began = last = time.monotonic()

    def show(fraction: float, activity: str) -> None:
        nonlocal last
        if (now := time.monotonic()) - last > EVERY_SECONDS:
            last = now
            _overwrite(f"{activity or 'Working'}: {fraction:.0%}")

    try:
        yield Progress(show if sys.stderr.isatty() else None)
    finally:
        if last != began:
            _overwrite("")


def _overwrite(line: str) -> None:
    print(line.ljust(LINE_WIDTH), end="\r", file=sys.stderr, flush=True)
