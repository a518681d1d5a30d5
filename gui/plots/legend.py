"""The title and legend, in a strip above the plot where they hide no data."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QLinearGradient, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from svr_lab.engine.figures.figure import Band, Bars, Figure, Heatmap, Layer, Line, Points, Rule
from svr_lab.engine.figures.palette import BAND_OPACITY
from svr_lab.engine.wording import number
from svr_lab.gui.plots import marks
from svr_lab.gui.plots.layers_item import colour_table, heatmap_levels
from svr_lab.gui.text_size import text_scale
from svr_lab.gui.theme import colour

EDGE, GAP, SWATCH, MARKER, COLOUR_BAR = 8, 12, 18, 10, 60


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._title = ""
        self._entries: list[tuple[str, Layer]] = []
        self._places: list[QRectF] = []
        self._looks: object = None
        self.setFixedHeight(0)

    def describe(self, figure: Figure | None) -> None:
        layers = {_text(layer): layer for layer in figure.layers if layer.label} if figure else {}
        self._title, self._entries = figure.title if figure else "", list(layers.items())
        looks = self._title, [(text, type(layer), layer.tone) for text, layer in self._entries]
        if looks != self._looks:
            self._looks = looks
            self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._arrange()

    def _title_font(self) -> QFont:
        font = self.font()
        font.setBold(True)
        return font

    def _arrange(self) -> None:
        metrics, room = self.fontMetrics(), self.width() - 2 * EDGE
        line = metrics.height() + 2
        widths = [QFontMetrics(self._title_font()).horizontalAdvance(self._title) + 2] if self._title else []
        widths += [_swatch_width(layer) + 6 + metrics.horizontalAdvance(text) for text, layer in self._entries]
        self._places, x, y = [], 0, 4
        for width in widths:
            if x and x + width > room:
                x, y = 0, y + line
            self._places.append(QRectF(EDGE + x, y, min(width, room), line))
            x += width + GAP
        self.setFixedHeight(y + line if widths else 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        places = iter(self._places)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._title:
                painter.setFont(self._title_font())
                _write(painter, next(places), self._title)
                painter.setFont(self.font())
            for (text, layer), place in zip(self._entries, places, strict=True):
                width, height = _swatch_width(layer), MARKER * text_scale()
                self._paint_swatch(painter, layer, QRectF(place.x(), place.center().y() - height / 2, width, height))
                _write(painter, place.adjusted(width + 4, 0, 0, 0), text)

    def _paint_swatch(self, painter: QPainter, layer: Layer, box: QRectF) -> None:
        middle = box.center()
        if isinstance(layer, Points):
            pixmap = marks.marker(replace(layer, size=min(layer.size, MARKER)), self.devicePixelRatioF())
            side = pixmap.width() / self.devicePixelRatioF()
            painter.drawPixmap(QRectF(middle.x() - side / 2, middle.y() - side / 2, side, side), pixmap, pixmap.rect())
        elif isinstance(layer, Band | Bars):
            painter.fillRect(box, colour(layer.tone, BAND_OPACITY if isinstance(layer, Band) else marks.BAR_OPACITY))
        elif isinstance(layer, Heatmap):
            gradient = QLinearGradient(box.topLeft(), box.topRight())
            for index, shade in enumerate(colour_table()[::15].tolist()):
                gradient.setColorAt(index / 17, QColor(*shade))
            painter.fillRect(box, gradient)
        elif isinstance(layer, Line | Rule):
            painter.setPen(marks.pen(colour(layer.tone), layer.width if isinstance(layer, Line) else 1.5, layer.dash))
            painter.drawLine(QLineF(box.left(), middle.y(), box.right(), middle.y()))
        else:
            painter.setPen(marks.pen(colour(layer.tone), 1.5))
            painter.drawLine(QLineF(middle.x(), box.top(), middle.x(), box.bottom()))


def _write(painter: QPainter, place: QRectF, text: str) -> None:
    painter.setPen(colour("ink"))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(place.width()))
    painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, shown)


def _text(layer: Layer) -> str:
    if isinstance(layer, Heatmap):
        low, high = heatmap_levels(layer)
        return f"{layer.label}, {number(low)} to {number(high)}"
    return layer.label


def _swatch_width(layer: Layer) -> int:
    usual = COLOUR_BAR if isinstance(layer, Heatmap) else SWATCH if isinstance(layer, Line | Rule | Band) else MARKER
    return round((usual + 2 * isinstance(layer, Points)) * text_scale())
