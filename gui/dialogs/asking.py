"""Questions and file choices. They return at once, and call back with the answer."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.guard import Protected, check_output, holds_something
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane

FOLDER_KEY = "files/folder"


def open_once(dialog: QDialog, *, about_the_data: bool = False) -> QDialog:
    """One that is `about_the_data` closes if the data changes behind it, as when a large file has been read."""
    dialog.finished.connect(dialog.deleteLater)
    if about_the_data and (document := _document_of(dialog)):
        document.dataset_changed.connect(dialog.close)
    dialog.open()
    return dialog


def ask(
    parent: QWidget,
    question: str,
    answers: Mapping[str, Callable[[], object]],
    neither: str = "Cancel",
    *,
    risky: bool = False,
) -> None:
    """The first answer is the default, unless even that is `risky`. The others give something up."""
    box = QMessageBox(QMessageBox.Icon.Warning if risky else QMessageBox.Icon.Question, "SVR Lab", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    roles = QMessageBox.ButtonRole
    buttons = {
        box.addButton(text, roles.DestructiveRole if place or risky else roles.AcceptRole): call
        for place, (text, call) in enumerate(answers.items())
    }
    box.setEscapeButton(way_out := box.addButton(neither, roles.RejectRole))
    box.setDefaultButton(way_out if risky else next(iter(buttons)))
    box.finished.connect(lambda: next((call() for made, call in buttons.items() if made is box.clickedButton()), None))
    open_once(box)


def ask_for_path(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object], save_as: str = "") -> None:
    """For a file to open, or with `save_as`, a suggested name, for one that may be written."""

    def confirm(path: Path) -> None:
        confirm_writing(parent, path, lambda _: chosen(path))

    choose_file(parent, title, kinds, confirm if save_as else chosen, save_as)


def choose_file(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object], save_as: str = "") -> None:
    """It starts in the last folder used. Asking before a file is replaced is left to the caller."""
    dialog = QFileDialog(parent, title, str(QSettings().value(FOLDER_KEY, "")), kinds)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        QSettings().setValue(FOLDER_KEY, str(path.parent))
        chosen(path)

    dialog.accepted.connect(accept)
    open_once(dialog)


def confirm_writing(parent: QWidget, path: Path, write: Callable[[bool], object]) -> None:
    """One question before any file is replaced, which says so if it is a project or a project's table.

    `write` is told whether the user has overruled the guard.
    """
    document, lane = _document_of(parent), Lane(parent, keeps_all=True)
    project, file = (document.project, document.keeper.file) if document else (None, None)
    lane.watchers.append(lane.deleteLater)

    def look(job: Job) -> bool:
        check_output(path, project, file.path if file else None)
        return holds_something(path)

    def go_on(exists: bool) -> None:
        if exists:
            ask(parent, f"“{path.name}” already exists. Replace it?", {"&Replace": partial(write, False)}, risky=True)
        else:
            write(False)

    def warn(refusal: Refusal) -> None:
        cause = f"“{path.name}” {refusal.what}." if isinstance(refusal, Protected) else refusal
        ask(parent, f"{cause} Write over it all the same?", {"&Replace": partial(write, True)}, risky=True)

    lane.submit(look, go_on, warn)


def _document_of(part: QObject | None) -> Document | None:
    """That of the window which this is a part or a dialog of."""
    while part:
        if document := part.findChild(Document, options=Qt.FindChildOption.FindDirectChildrenOnly):
            return document
        part = part.parent()
    return None
