"""What keeps the window responsive while workers run."""

import ctypes
import gc
import importlib
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.window.pages import PAGES

COLLECT_EVERY_MS = 500
TICKS_BETWEEN_FULL_COLLECTIONS = 20
# Qt gives up the GIL in many small calls, and a busy worker would keep it for 5 ms after each of them.
SWITCH_SECONDS = 0.0002
LATER_MODULES = (
    *(page.module for page in PAGES),
    "svr_lab.gui.dialogs.import_dialog",
    "svr_lab.gui.dialogs.export_figure",
)


class Housekeeping(QObject):
    """Collects garbage on the GUI thread, since Python would finalise Qt objects on whichever thread it was in."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.disable()
        self._modules, self._ticks = 0, 0
        self._lane, self._trimming = Lane(self), Lane(self)
        timer = QTimer(self, interval=COLLECT_EVERY_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def load_the_rest(self, then: Callable[[], None]) -> None:
        """Import the other tabs in a worker, so that opening one doesn't have to."""
        self._lane.submit(_import_later_modules, lambda _: then())

    def _collect(self) -> None:
        if len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()  # what imports made lives for good, and would make every collection slow
        self._ticks += 1
        if self._ticks % TICKS_BETWEEN_FULL_COLLECTIONS:
            gc.collect(1)
        else:
            gc.collect()
            self._trimming.submit(_give_back_memory, lambda _: None)


def _give_back_memory(_: Job) -> None:
    """glibc keeps what each worker has freed, which in a long session comes to more than is in use."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _import_later_modules(job: Job) -> None:
    for name in LATER_MODULES:
        job.check()
        importlib.import_module(name)
    from svr_lab.gui.widgets.formula import typeset

    typeset("x")  # loads the typesetter and its font
