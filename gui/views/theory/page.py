"""What the Theory tab's pages share."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from svr_lab.engine.insight.tube import Tube, tube_of
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane


class FollowingPage(QWidget):
    """While in view it follows the fit: `prepare` gives work for a worker thread, whose result goes to `present`."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._lane = Lane(self)
        document.result_changed.connect(self.refresh)
        document.settings_changed.connect(self.refresh)

    def prepare(self, tube: Tube) -> Callable[[], Any]:
        raise NotImplementedError

    def present(self, prepared: Any) -> None:
        raise NotImplementedError

    def showEvent(self, event: object) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            work = self.prepare(tube_of(self.document.result, self.document.settings))
            self._lane.submit(lambda _: work(), self.present, interrupt=False)
