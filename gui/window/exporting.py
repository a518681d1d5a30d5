"""Exports of the finished fit. One that is asked for in mid-search waits for it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from svr_lab.engine.document.history import History
from svr_lab.engine.storage.exports import ExportFormat
from svr_lab.engine.storage.revisions import revision_of
from svr_lab.gui.dialogs.asking import choose_file, confirm_writing
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.window.files import Files


class Exports(QObject):
    """`said` carries news for the status bar."""

    said = Signal(str)

    def __init__(self, window: QWidget, document: Document, files: Files, message: Message) -> None:
        super().__init__(window)
        self._window, self._document, self._files, self._message = window, document, files, message
        self.lane = Lane(self, keeps_all=True)
        self._waiting = 0

    @property
    def busy(self) -> bool:
        return self.lane.busy or self._waiting > 0

    def choose_and_write(self, form: ExportFormat) -> None:
        def confirm(path: Path) -> None:
            confirm_writing(self._window, path, partial(self.write, form, path))

        what = form.label.partition(" as ")[0].lower().replace(" ", "-")
        name = f"{Path(self._files.saving.title).stem}-{what}{form.suffix}"
        choose_file(self._window, "Export", f"{form.label} (*{form.suffix})", confirm, name)

    def write(self, form: ExportFormat, path: Path, force: bool = False) -> None:
        self._waiting += 1
        self.said.emit(f"{path.name} will be written when the fit is finished.")
        self._document.when_settled(partial(self._start, form, path, force, self._document.history))

    def _start(self, form: ExportFormat, path: Path, force: bool, asked_of: History) -> None:
        document = self._document
        self._waiting -= 1
        self.said.emit("")
        if asked_of is not document.history:
            self._message.say(f"{path.name} was not written: other work was opened before its fit was finished.")
            return
        project, file = document.snapshot(), None if document.keeper.modified else document.keeper.file

        def work(job: Job) -> str:
            holds_it = file.path if file and revision_of(file.path) == file.revision else None
            return form.write(project, path, job, holds_it, force=force)

        stopped = partial(self._message.say, f"Stopped, so {path.name} was not written.", calm=True)
        self.lane.submit(work, partial(self._message.say, calm=True), self._message.say, stopped=stopped)
