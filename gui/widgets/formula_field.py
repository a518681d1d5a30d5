"""A field for a typed formula."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

SYNTAX = (
    "Use x, numbers, pi, + - * / ^, comparisons, and functions such as abs, exp, log, sqrt, sin, cosh, min and max."
)


class FormulaField(QLineEdit):
    """`edited` fires only when the user has finished a change."""

    edited = Signal(str)

    def __init__(self, name: str, tip: str, text: str) -> None:
        super().__init__(text)
        self.setAccessibleName(name)
        self.setToolTip(f"{tip}\n{SYNTAX}")
        self.editingFinished.connect(self._commit)

    def set_value(self, text: str) -> None:
        if text != self.text() and not (self.hasFocus() and self.isModified()):
            self.setText(text)
            self.setCursorPosition(0)

    def _commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.edited.emit(self.text())
