"""A drop-down list of values."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox


def with_auto(options: Mapping[Any, str], chosen: str | None) -> dict[Any, str]:
    """The options after one for None, which names what was chosen."""
    return {None: f"Auto: {chosen}" if chosen else "Auto", **options}


class Choice(QComboBox):
    """`options` maps each value to its text. `edited` fires only for the user's own changes."""

    edited = Signal(object)

    def __init__(self, name: str, tip: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self.setAccessibleName(name)
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.set_options(options or {})
        self.activated.connect(lambda _: self.edited.emit(self.value()))

    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self._options else None

    def set_value(self, value: Any) -> None:
        if value in self._options:
            self.setCurrentIndex(list(self._options).index(value))

    def set_options(self, options: Mapping[Any, str]) -> None:
        """The current value stays if it is still among them."""
        if list(options.items()) == list(self._options.items()):
            return
        current = self.value()
        self._options = dict(options)
        self.clear()
        self.addItems(list(options.values()))
        self.set_value(current)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()
