"""A field for a formula or a condition over columns, which offers their names as they are typed."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from svr_lab.engine.data.formula_text import quoted_name

SYNTAX = (
    "Use the columns' names, + - * / ^, < > = !=, and, or, not, 'text' and dates such as 2021-03-04.\n"
    "Functions include log, log10, exp, sqrt, abs, mean, min, max, if, empty, year and month.\n"
    'Put a name that looks like a number in quotes: "400".'
)
_LAST_WORD = re.compile(r"(?<![\w.'\"`])[^\W\d]\w*$")


class ColumnFormulaField(QLineEdit):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(f"{tip}\n{SYNTAX}")
        self._names = QStringListModel(self)
        self._completer = QCompleter(self._names, self)
        self._completer.setWidget(self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.activated.connect(self._complete)
        self.textEdited.connect(self._offer)

    def offer_names(self, names: Sequence[str]) -> None:
        if list(names) != self._names.stringList():
            self._names.setStringList(list(names))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self._completer.popup()
        choosing = popup is not None and popup.isVisible() and popup.currentIndex().isValid()
        if choosing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()  # it takes the name, and doesn't yet finish the formula
        else:
            super().keyPressEvent(event)

    def _word(self) -> str:
        match = _LAST_WORD.search(self.text()[: self.cursorPosition()])
        return match[0] if match else ""

    def _offer(self) -> None:
        self._completer.setCompletionPrefix(word := self._word())
        if word and self._completer.currentCompletion() not in ("", word):
            self._completer.complete()
        elif popup := self._completer.popup():
            popup.hide()

    def _complete(self, name: str) -> None:
        self.cursorBackward(True, len(self._word()))
        self.insert(quoted_name(name))
        if popup := self._completer.popup():
            popup.hide()
