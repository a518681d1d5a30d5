"""A field for one number, which takes a decimal point or comma and exponents in any locale."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from svr_lab.engine.data.reading.numbers import parse_typed_number
from svr_lab.engine.errors import Refusal


def parse_number(text: str) -> float:
    value = parse_typed_number(text)
    if value is None or not math.isfinite(value):
        raise Refusal(f"“{text}” is not a number.")
    return value


class NumberField(QLineEdit):
    """`edited` fires only for the user's own changes. Text that is no number is put back, with `refused`.

    A field with a word for `empty` may be emptied, which fires `cleared`.
    """

    edited = Signal(float)
    cleared = Signal()
    refused = Signal(str)

    def __init__(
        self, name: str, tip: str = "", *, whole: bool = False, empty: str = "", parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self._whole = whole
        self._value: float | None = None
        self.setAccessibleName(name)
        self.setToolTip(tip or name)
        self.setPlaceholderText(empty)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.editingFinished.connect(self._commit)

    def value(self) -> float | None:
        return self._value

    def set_value(self, value: float | None, digits: int = 12) -> None:
        self._value = value
        if not (self.hasFocus() and self.isModified()):  # never under the user's fingers
            self.setText("" if value is None else f"{value:.0f}" if self._whole else f"{value:.{digits}g}")
            self.setCursorPosition(0)

    def _commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        if self.placeholderText() and not self.text().strip():
            self._value = None
            self.cleared.emit()
            return
        try:
            value = self._typed()
        except Refusal as refusal:
            self.set_value(self._value)
            self.refused.emit(str(refusal))
            return
        self._value = value
        self.edited.emit(value)

    def _typed(self) -> float:
        text = self.text()
        if not self._whole:
            return parse_number(text)
        head, *groups = text.split(",")
        value = parse_number(head + "".join(groups) if all(len(group) == 3 for group in groups) else text)
        if not value.is_integer():
            raise Refusal(f"{self.accessibleName()} must be a whole number, not {text}.")
        return value
