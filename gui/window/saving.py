"""Saving the project, and the questions that it raises."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from svr_lab.engine.document.keeper import Conflict, Then
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.guard import Protected
from svr_lab.engine.storage.project_file import SUFFIX
from svr_lab.gui.dialogs.asking import ask, choose_file
from svr_lab.gui.document import Document
from svr_lab.gui.widgets.message import Message

PROJECT_FILES = f"SVR Lab projects (*{SUFFIX})"


class Saving(QObject):
    """`reload_wanted` carries the work's file, and whether the user has already given up the unsaved changes."""

    saved = Signal(object)
    reload_wanted = Signal(object, bool)

    def __init__(self, window: QWidget, document: Document, message: Message) -> None:
        super().__init__(window)
        self._window, self._document, self._keeper, self._message = window, document, document.keeper, message
        self._keeper.listener = self
        self._warning = ""

    @property
    def title(self) -> str:
        file = self._keeper.file
        return file.path.name if file else self._document.dataset.table.name or "Untitled"

    def save(self, then: Then = None) -> None:
        if self._keeper.file:
            self._keeper.save(None, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = None, ending: str = "") -> None:
        name = Path(self.title).stem + ending + SUFFIX
        choose_file(self._window, "Save the project", PROJECT_FILES, partial(self._keeper.save, then=then), name)

    def confirm(self, then: Callable[[], object], once_saved: Then = None) -> None:
        """Go on once the open work is saved or knowingly given up."""
        if not self._keeper.modified:
            then()
            return
        what = f"your changes to “{self.title}”" if self._keeper.file else f"your work on “{self.title}” as a project"
        save = partial(self.save, once_saved or partial(self.confirm, then))  # it may be edited while it is written
        ask(self._window, f"Save {what} first?", {"&Save": save, "&Don't save": then})

    def project_saved(self, path: Path) -> None:
        if self._message.text() == self._warning:
            self._message.clear()
        self.saved.emit(path)

    def save_refused(self, refusal: Refusal) -> None:
        text = f"“{refusal.path.name}” {refusal.what}, so it was kept." if isinstance(refusal, Protected) else refusal
        self._warn(f"The work is not saved. {text}", ("Save as…", self.save_as))

    def save_conflicts(self, conflict: Conflict) -> None:
        path, replace = conflict.found.path, partial(self._keeper.replace, conflict)
        if not conflict.own:
            ask(self._window, f"“{path.name}” is a project already. Replace it?", {"&Replace": replace}, risky=True)
            return
        question = (
            f"“{path.name}” has changed on disk since this window last opened or saved it.\n\n"
            "Save a copy keeps both. Reload gives up what this window holds, and Replace what is on disk."
        )
        answers = {
            "Save a &copy…": partial(self.save_as, conflict.then, " copy"),
            "Re&load": partial(self.reload_wanted.emit, path, True),
            "&Replace": replace,
        }
        ask(self._window, question, answers)

    def file_changed(self, path: Path) -> None:
        if not self._message.text():
            reload = partial(self.reload_wanted.emit, path, False)
            self._warn(f"“{path.name}” has changed on disk.", ("Reload", reload))

    def _warn(self, warning: str, action: tuple[str, Callable[[], object]]) -> None:
        """It stands until a save succeeds."""
        self._warning = warning
        self._message.say(warning, action)
