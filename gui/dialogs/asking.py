"""Questions and file choices. They return at once, and call back with the answer."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

FOLDER_KEY = "files/folder"


def ask(parent: QWidget, question: str, answers: Mapping[str, Callable[[], object]], neither: str = "Cancel") -> None:
    """The first answer is the default."""
    box = QMessageBox(QMessageBox.Icon.Question, "SVR Lab", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    roles = (QMessageBox.ButtonRole.AcceptRole, QMessageBox.ButtonRole.DestructiveRole)
    buttons = {box.addButton(text, role): call for (text, call), role in zip(answers.items(), roles, strict=True)}
    box.setDefaultButton(next(iter(buttons)))
    box.setEscapeButton(box.addButton(neither, QMessageBox.ButtonRole.RejectRole))
    box.finished.connect(box.deleteLater)
    box.finished.connect(lambda: next((call() for made, call in buttons.items() if made is box.clickedButton()), None))
    box.open()


def ask_for_path(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object], save_as: str = "") -> None:
    """For a file to open, or with `save_as`, a suggested name, for one to write. It starts in the last folder used."""
    dialog = QFileDialog(parent, title, str(QSettings().value(FOLDER_KEY, "")), kinds)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        QSettings().setValue(FOLDER_KEY, str(path.parent))
        chosen(path)

    dialog.accepted.connect(accept)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
