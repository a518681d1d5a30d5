"""An axis whose ticks stay readable for large offsets, dates, logarithms and categories."""

import html
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QTextOption
from PySide6.QtWidgets import QApplication

from svr_lab.engine.figures.figure import Axis
from svr_lab.engine.figures.ticks import choose_ticks
from svr_lab.gui.text_size import text_scale
from svr_lab.gui.theme import colour

LONGEST_CATEGORY_PIXELS, GAP = 130, 16
UPRIGHT_LINES, MOST_MEASURED = 4, 200


class AxisItem(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self._axis = Axis()
        self._metrics = QFontMetrics(QApplication.font())
        self._labels: dict[float, str] = {}
        self._twins: list[AxisItem] = []
        self._upright = False
        self._title_height = self._metrics.height()
        super().__init__(side, pen=colour("muted"), textPen=colour("ink"))
        self._vertical = side == "left"
        self.enableAutoSIPrefix(False)
        self.label.document().setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignCenter))
        overhang = False if self._vertical else 14
        self.setStyle(
            tickLength=4, tickTextOffset=3, maxTextLevel=0, textFillLimits=[(0, 10)], hideOverlappingLabels=overhang
        )

    def describe(self, axis: Axis) -> None:
        shown = self._axis
        self._axis = axis
        if axis != shown and replace(axis, limits=shown.limits) != shown:
            self._turn_names()
            self.relabel()

    def share_width(self, other: "AxisItem") -> None:
        """Keep two stacked plots' left edges in line."""
        self._twins, other._twins = [other], [self]

    def _updateWidth(self) -> None:
        if not self._twins:
            super()._updateWidth()
            return
        axes = (self, *self._twins)
        width = max(axis.textWidth + axis._title_height for axis in axes) + 14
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

    def refont(self) -> None:
        self._metrics = QFontMetrics(font := QApplication.font())
        self.setStyle(tickFont=font)
        self.label.setFont(font)
        self.setLabel(None)
        self.relabel()

    def tick_positions(self, low: float, high: float, length: float) -> list[float]:
        return [position for _, positions in self.tickValues(low, high, length) for position in positions]

    def _updateLabel(self) -> None:
        """A title of two lines is centred only within a width that is set."""
        self.label.setTextWidth(-1)
        super()._updateLabel()
        self.label.setTextWidth(self.label.document().idealWidth())

    def relabel(self) -> None:
        room = max(int(self.size().height() if self._vertical else self.size().width()) + 20, 60)
        lines = _title_lines(self._axis.label, self._metrics, room)
        markup, ink = "<br>".join(map(html.escape, lines)), colour("ink").name()
        if (markup, ink) != (self.labelText, self.labelStyle.get("color")):
            self._title_height = len(lines) * self._metrics.height()
            self.setLabel(markup, color=ink)
            self.resizeEvent()  # pyqtgraph centres the title only then
        self.picture = None
        self.update()

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((minVal, maxVal))
        lines = 0.75 if self._upright else 1 if self._axis.categories else 2.4 if self._vertical else 3.6
        room = None if self._vertical or self._upright else self._room
        positions, labels = choose_ticks(self._axis, low, high, size, lines * self._metrics.height(), room)
        self._labels = dict(zip(positions, map(self._shortened, labels), strict=True))
        return [(high - low, positions)] if positions else []

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return ["" if self._upright else self._labels[value] for value in values]

    def setRange(self, mn: float, mx: float) -> None:
        super().setRange(mn, mx)
        self._turn_names()

    def resizeEvent(self, ev: object = None) -> None:
        super().resizeEvent(ev)
        self._turn_names()

    def _turn_names(self) -> None:
        """Categories stand upright where they would not all fit side by side."""
        if self.orientation != "bottom" or not (self._axis.categories or self._upright):
            return
        widest = max(map(self._room, self._axis.categories[:MOST_MEASURED]), default=0)
        self._upright = widest * abs(self.range[1] - self.range[0]) > self.size().width() > 0 and widest > 2 * GAP
        line = self._metrics.height()
        height = min(widest - GAP, UPRIGHT_LINES * line) + line + self._title_height if self._upright else None
        if height != self.fixedHeight:
            self.setHeight(height)

    def drawPicture(self, p: QPainter, *specs: object) -> None:
        super().drawPicture(p, *specs)
        if not self._upright:
            return
        (low, high), line = self.range, self._metrics.height()
        p.setFont(QApplication.font())
        p.setPen(self.textPen())
        p.rotate(-90)
        for position, label in self._labels.items():
            text = self._metrics.elidedText(label, Qt.TextElideMode.ElideRight, UPRIGHT_LINES * line)
            across = (position - low) / (high - low) * self.size().width()
            p.drawText(QPointF(-self._metrics.horizontalAdvance(text) - GAP / 2, across + line / 4), text)

    def _room(self, label: str) -> float:
        return self._metrics.horizontalAdvance(self._shortened(label)) + GAP

    def _shortened(self, label: str) -> str:
        if not self._axis.categories:
            return label
        return self._metrics.elidedText(label, Qt.TextElideMode.ElideRight, int(LONGEST_CATEGORY_PIXELS * text_scale()))


def _title_lines(title: str, metrics: QFontMetrics, room: int) -> list[str]:
    """One line, or else two that are as even as its words allow. Only what is still too long is shortened."""
    lines, words = [title], title.split()
    if metrics.horizontalAdvance(title) > room:
        halves = ([" ".join(words[:cut]), " ".join(words[cut:])] for cut in range(1, len(words)))
        lines = min(halves, key=lambda pair: max(map(len, pair)), default=lines)
    return [metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, room) for line in lines]
