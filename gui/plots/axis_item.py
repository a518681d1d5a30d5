"""An axis whose ticks stay readable for large offsets, dates, logarithms and categories."""

import html
import math
from datetime import UTC, datetime, timedelta

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from svr_lab.engine.figures.figure import Axis
from svr_lab.gui.theme import colour

Ticks = list[tuple[float, list[float]]]
DAY = 86_400
YEAR = 365.2425 * DAY
TIME_STEPS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 21_600, 43_200, DAY, 2 * DAY, 7 * DAY, 14 * DAY)
MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000)
DATE_SPAN = (-6e10, 2.5e11)  # the years that datetime can hold
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LONGEST_CATEGORY_PIXELS = 130


class AxisItem(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self._axis = Axis()
        self._metrics = QFontMetrics(QApplication.font())
        self._twins: list[AxisItem] = []
        super().__init__(side, pen=colour("muted"), textPen=colour("ink"))
        self._vertical = side == "left"
        self.enableAutoSIPrefix(False)
        overhang = False if self._vertical else 14
        self.setStyle(
            tickLength=4, tickTextOffset=3, maxTextLevel=0, textFillLimits=[(0, 10)], hideOverlappingLabels=overhang
        )

    def describe(self, axis: Axis) -> None:
        shown = self._axis
        self._axis = axis
        if (axis.label, axis.log, axis.date, axis.categories) != (shown.label, shown.log, shown.date, shown.categories):
            self.relabel()

    def share_width(self, other: "AxisItem") -> None:
        """Keep two stacked plots' left edges in line."""
        self._twins, other._twins = [other], [self]

    def _updateWidth(self) -> None:
        if not self._twins:
            super()._updateWidth()
            return
        axes = (self, *self._twins)
        width = max(axis.textWidth for axis in axes) + self._metrics.height() + 14
        for axis in axes:
            if axis.maximumWidth() != width:
                axis.setMaximumWidth(width)
                axis.setMinimumWidth(width)
                axis.picture = None

    def recolour(self) -> None:
        if self.textPen().color() != colour("ink"):
            self.setPen(colour("muted"))
            self.setTextPen(colour("ink"))
            self.relabel()

    def relabel(self) -> None:
        room = max(int(self.size().height() if self._vertical else self.size().width()) + 20, 60)
        text = self._metrics.elidedText(self._axis.label, Qt.TextElideMode.ElideMiddle, room)
        markup, ink = html.escape(text), colour("ink").name()
        if (markup, ink) != (self.labelText, self.labelStyle.get("color")):
            self.setLabel(markup, color=ink)
        self.picture = None
        self.update()

    def tickValues(self, minVal: float, maxVal: float, size: float) -> Ticks:
        low, high = sorted((minVal, maxVal))
        if not (math.isfinite(high - low) and high > low):
            return []
        # The labels' width depends on the step, so widen the step until they fit.
        most = max(size / ((2.4 if self._vertical else 3.6) * self._metrics.height()), 2.5)
        if self._axis.categories:
            most = size / self._metrics.height()
        while not self._axis.categories and most < 20 and len(self._ticks(low, high, (high - low) / most)[1]) < 2:
            most *= 1.25  # one tick alone shows no scale
        while True:
            step, values = self._ticks(low, high, (high - low) / most)
            texts = self.tickStrings(values, 1, step)
            widest = max(map(self._metrics.horizontalAdvance, texts), default=0) + 16
            if self._vertical or len(values) <= 1 or (values[1] - values[0]) / (high - low) * size >= widest:
                return [(step, values)]
            most /= 1.25

    def _ticks(self, low: float, high: float, least_step: float) -> tuple[float, list[float]]:
        if self._axis.categories:
            low, high = max(low, 0), min(high, len(self._axis.categories) - 1)
            return _multiples(low, high, math.ceil(least_step))
        if self._axis.log and high - low < 1:
            low, high, least_step = 10**low, 10**high, 1.5 * least_step * (10**high - 10**low) / (high - low)
            step, values = _multiples(low, high, _round_step(least_step))
            return step, [math.log10(value) for value in values]
        if self._axis.log and least_step < 0.3:
            decades = range(math.floor(low), math.ceil(high))
            positions = (decade + math.log10(lead) for decade in decades for lead in (1, 2, 5))
            return 1, [position for position in positions if low <= position <= high]
        if self._axis.log:
            return _multiples(low, high, math.ceil(least_step))
        if self._is_date(low, high) and least_step > TIME_STEPS[-1]:
            return _month_starts(low, high, least_step)
        if self._is_date(low, high) and least_step > 0.5:
            return _multiples(low, high, next(step for step in TIME_STEPS if step >= least_step))
        return _multiples(low, high, _round_step(least_step))

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._axis.categories:
            names = (self._axis.categories[round(value)] for value in values)
            return [
                self._metrics.elidedText(name, Qt.TextElideMode.ElideRight, LONGEST_CATEGORY_PIXELS) for name in names
            ]
        if self._axis.log:
            return [f"{10 ** min(value, 300):.6g}".replace("e-0", "e-").replace("e+0", "e") for value in values]
        if values and self._is_date(values[0], values[-1]):
            return [_date_text(value, spacing) for value in values]
        largest = max(map(abs, values), default=0) or spacing
        last_place = math.floor(math.log10(spacing) + 1e-9)
        digits = math.floor(math.log10(largest)) - last_place
        if largest < 1e-3 or (largest >= 1e7 and digits < 4):
            return [
                f"{value:.{digits}e}".replace("e-0", "e-").replace("e+0", "e") if value else "0" for value in values
            ]
        return [f"{value:.{max(-last_place, 0)}f}" for value in values]

    def _is_date(self, low: float, high: float) -> bool:
        return self._axis.date and DATE_SPAN[0] < low and high < DATE_SPAN[1]


def _round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(lead * decade for lead in (1, 2, 5, 10) if lead * decade >= least)


def _multiples(low: float, high: float, step: float) -> tuple[float, list[float]]:
    return step, [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _month_starts(low: float, high: float, least_step: float) -> tuple[float, list[float]]:
    months = next((step for step in MONTH_STEPS if step * YEAR / 12 >= least_step), 120_000)
    first, last = (EPOCH + timedelta(seconds=seconds) for seconds in (low, high))
    counts = range(math.ceil(first.year * 12 / months) * months, last.year * 12 + 12, months)
    starts = ((datetime(count // 12, count % 12 + 1, 1, tzinfo=UTC) - EPOCH).total_seconds() for count in counts)
    return months * YEAR / 12, [start for start in starts if low <= start <= high]


def _date_text(seconds: float, step: float) -> str:
    text = (EPOCH + timedelta(seconds=seconds)).isoformat(" ", "milliseconds")
    for least_step, part in ((0.99 * YEAR, slice(4)), (28 * DAY, slice(7)), (DAY, slice(10)), (60, slice(5, 16))):
        if step >= least_step:
            return text[part]
    return text[11:19] if step >= 1 else text[11:23]
