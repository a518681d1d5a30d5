"""One numeric setting: a slider, a number field and, where the data can choose it, an auto box."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QSlider, QWidget

from svr_lab.gui.widgets.number_field import NumberField
from svr_lab.gui.widgets.text import plain_label

STEPS = 400


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change the settings that pass under the pointer."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Parameter(QWidget):
    """`edited` carries the user's new value, or None for auto. The field takes values beyond the slider's range."""

    edited = Signal(object)
    refused = Signal(str)

    def __init__(
        self,
        name: str,
        tip: str,
        low: float,
        high: float,
        *,
        log: bool = False,
        whole: bool = False,
        auto: bool = False,
        name_width: int = 52,
    ) -> None:
        super().__init__()
        self._low, self._high, self._log, self._whole = low, high, log, whole
        self._steps = int(high - low) if whole and not log else STEPS
        self.setToolTip(tip)

        self.label = plain_label(name)
        self.label.setMinimumWidth(name_width)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, self._steps)
        self.slider.setSingleStep(max(self._steps // 100, 1))
        self.slider.setPageStep(max(self._steps // 10, 1))
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.slider.setMinimumWidth(50)
        self.slider.setAccessibleName(f"{name} slider")
        self.field = NumberField(name, tip, whole=whole)
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("0.000123") + 10)
        self.auto = QCheckBox("auto", self)
        self.auto.setAccessibleName(f"Choose {name} from the data")
        self.auto.setToolTip(f"Choose {name} from the data")
        self.auto.setVisible(auto)

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(6)
        row.addWidget(self.label)
        row.addWidget(self.slider, 1)
        row.addWidget(self.field)
        row.addWidget(self.auto)

        self.slider.valueChanged.connect(self._slid)
        self.field.edited.connect(self._set_by_user)
        self.field.refused.connect(self.refused)
        self.auto.clicked.connect(lambda on: self.edited.emit(None if on else self.value()))

    def value(self) -> float | None:
        return self.field.value()

    def set_value(self, value: float | None, *, auto: bool = False) -> None:
        """Show a value, without a signal."""
        self.field.set_value(value, digits=3 if auto else 7)
        self.auto.setChecked(auto)
        if value is not None and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(self._fraction(value) * self._steps))

    def set_range(self, low: float, high: float) -> None:
        if not self.slider.isSliderDown():
            self._low, self._high = low, high

    def _fraction(self, value: float) -> float:
        value = min(max(value, self._low), self._high)
        if self._log:
            return math.log(value / self._low) / math.log(self._high / self._low)
        return (value - self._low) / (self._high - self._low)

    def _slid(self, position: int) -> None:
        low, high, fraction = self._low, self._high, position / self._steps
        value = low * (high / low) ** fraction if self._log else low + fraction * (high - low)
        rounded = float(f"{value:.3g}")
        self.field.set_value(round(rounded) if self._whole else rounded)
        self.auto.setChecked(False)
        self.edited.emit(round(rounded) if self._whole else rounded)

    def _set_by_user(self, value: float) -> None:
        self.set_value(value)
        self.edited.emit(int(value) if self._whole else value)
