"""The choice of the values that a target can take."""

import math
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.engine.svr.settings import UNBOUNDED
from svr_lab.gui.widgets.choice import Choice, with_auto
from svr_lab.gui.widgets.number_field import NumberField
from svr_lab.gui.widgets.text import plain_label

OTHER = "other"
RANGES = {UNBOUNDED: "Any value", (0.0, math.inf): "0 or more", OTHER: "Other limits…"}


class RangePicker(QWidget):
    """`edited` carries the lowest and the highest value, either of which may be infinite, or None for auto."""

    edited = Signal(object)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._value: tuple[float, float] | None = None
        self._typing = False
        self.choice = Choice("Range", "The values that the target can take. No prediction or interval leaves them.")
        self.ends = (NumberField("Lowest value", empty="no limit"), NumberField("Highest value", empty="no limit"))
        self._fields = QWidget()
        row = QHBoxLayout(self._fields)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.ends[0], plain_label("to"), self.ends[1]):
            row.addWidget(widget)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.choice)
        column.addWidget(self._fields)
        self.setFocusProxy(self.choice)

        self.choice.edited.connect(self._choose)
        for side, field in enumerate(self.ends):
            field.edited.connect(partial(self._set_end, side))
            field.cleared.connect(partial(self._set_end, side, UNBOUNDED[side]))
            field.refused.connect(self.refused)
        self.set_value(None, "")

    def set_value(self, value: tuple[float, float] | None, chosen: str) -> None:
        """Show a value and what auto chose, without a signal."""
        self._typing &= value == self._value or any(field.hasFocus() for field in self.ends)
        self._value = value
        self.choice.set_options(with_auto(RANGES, chosen))
        self._show()

    def _show(self) -> None:
        own = self._typing or self._value not in (None, *RANGES)
        self.choice.set_value(OTHER if own else self._value)
        self._fields.setVisible(own)
        for field, end in zip(self.ends, self._value or UNBOUNDED, strict=True):
            field.set_value(end if math.isfinite(end) else None)

    def _choose(self, value: tuple[float, float] | str | None) -> None:
        self._typing = value == OTHER
        if self._typing:
            self._show()
            self.ends[0].setFocus()
        else:
            self.edited.emit(value)
            self._show()

    def _set_end(self, side: int, end: float) -> None:
        low, high = self._value or UNBOUNDED
        self.edited.emit((low, end) if side else (end, high))
