"""The choice of the values that a target can take."""

import math
from functools import partial

from PySide6.QtCore import Signal

from svr_lab.engine.svr.settings import UNBOUNDED
from svr_lab.engine.wording import number
from svr_lab.gui.widgets.choice import Choice, with_auto
from svr_lab.gui.widgets.ends_picker import EndsPicker
from svr_lab.gui.widgets.number_field import NumberField

OTHER = "other"
RANGES = {UNBOUNDED: "Any value", (0.0, math.inf): "Never below 0", OTHER: "Other limits…"}


def range_words(low: float, high: float) -> str:
    lowest, highest = (number(end, digits=6) for end in (low, high))
    if math.isinf(low):
        return "any value" if math.isinf(high) else f"never above {highest}"
    return f"never below {lowest}" if math.isinf(high) else f"between {lowest} and {highest}"


class RangePicker(EndsPicker):
    """`edited` carries the lowest and the highest value, either of which may be infinite, or None for auto."""

    refused = Signal(str)

    def __init__(self) -> None:
        self.ends = (NumberField("Lowest value", empty="no limit"), NumberField("Highest value", empty="no limit"))
        tip = "The values that the target can take. No prediction or interval leaves them."
        super().__init__(Choice("Range", tip), *self.ends)
        self._value: tuple[float, float] | None = None
        self._typing = False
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
        self.fields.setVisible(own)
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
