"""Exports of the finished fit. One that is asked for in mid-search waits for it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from svr_lab.engine.storage.exports import ExportFormat
from svr_lab.gui.dialogs.asking import ask_for_path
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.window.files import Files


class Exports(QObject):
    """`said` carries news for the status bar."""

    said = Signal(str)

    def __init__(self, window: QWidget, document: Document, files: Files, message: Message) -> None:
        super().__init__(window)
        self._window, self._document, self._files, self._message = window, document, files, message
        self.lane = Lane(self)
        self._waiting = 0

    @property
    def busy(self) -> bool:
        return self.lane.busy or self._waiting > 0

    def choose_and_write(self, form: ExportFormat) -> None:
        what = form.label.partition(" as ")[0].lower().replace(" ", "-")
        name = f"{Path(self._files.title).stem}-{what}{form.suffix}"
        ask_for_path(self._window, "Export", f"{form.label} (*{form.suffix})", partial(self.write, form), name)

    def write(self, form: ExportFormat, path: Path) -> None:
        document, history = self._document, self._document.history

        def start() -> None:
            if self.lane.busy:  # a lane holds only one more job, and no export may be dropped
                QTimer.singleShot(50, self, partial(document.when_settled, start))
                return
            self._waiting -= 1
            self.said.emit("")
            if history is not document.history:
                self._message.say(f"{path.name} was not written: other work was opened before its fit was finished.")
                return
            saved_as = None if self._files.modified else self._files.path
            work = partial(form.write, document.snapshot(), path, source=saved_as)
            self.lane.submit(work, partial(self._message.say, calm=True), self._message.say)

        self._waiting += 1
        self.said.emit(f"{path.name} will be written when the fit is finished.")
        document.when_settled(start)
