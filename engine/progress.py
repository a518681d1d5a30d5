"""Progress reports and cooperative stopping for long work."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from svr_lab.engine.errors import Stopped

Listener = Callable[[float, str], None]


class Progress:
    """Handed down through a piece of work. `stop` may be called from any thread."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        # An array, so that compiled loops can watch it without the GIL.
        self.stop_flag = np.zeros(1, np.uint8)

    def stop(self) -> None:
        self.stop_flag[0] = 1

    @property
    def stopped(self) -> bool:
        return bool(self.stop_flag[0])

    def check(self) -> None:
        if self.stopped:
            raise Stopped

    def report(self, fraction: float, activity: str = "") -> None:
        """Say how far the work is, from 0 to 1, and end it if it was stopped."""
        self.check()
        if self._listener:
            self._listener(fraction, activity)

    def part(self, start: float, end: float, activity: str = "") -> Progress:
        """The progress of one stage, which fills this span of the whole and stops with it."""
        stage = Progress(lambda done, text: self.report(start + done * (end - start), activity or text))
        stage.stop_flag = self.stop_flag
        return stage

    def silent(self) -> Progress:
        """A progress that stops with this one and reports nothing."""
        quiet = Progress()
        quiet.stop_flag = self.stop_flag
        return quiet
