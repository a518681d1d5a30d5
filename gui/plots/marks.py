"""Pens, brushes and markers, shared by the plots and their legends."""

from functools import lru_cache

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap, QPolygonF, QTransform

from svr_lab.engine.figures.arrows import ARROWS
from svr_lab.engine.figures.figure import Dash, Marker, Points
from svr_lab.gui.text_size import text_scale
from svr_lab.gui.theme import colour

_SYMBOLS: dict[Marker, str] = {
    "circle": "o",
    "square": "s",
    "triangle": "t1",
    "diamond": "d",
    "cross": "x",
    "star": "star",
}
_DASHES: dict[Dash, Qt.PenStyle] = {
    "solid": Qt.PenStyle.SolidLine,
    "dashed": Qt.PenStyle.DashLine,
    "dotted": Qt.PenStyle.DotLine,
}
STEM_OPACITY = 0.55
BAR_OPACITY = 0.55


def pen(ink: QColor, width: float = 1, dash: Dash = "solid") -> QPen:
    return QPen(ink, width * text_scale(), _DASHES[dash])


def marker(points: Points, pixel_ratio: float) -> QPixmap:
    return _marker(points.marker, points.size, points.hollow, colour(points.tone).name(), pixel_ratio * text_scale())


@lru_cache(maxsize=256)
def _marker(shape: Marker, size: float, hollow: bool, ink: str, pixel_ratio: float) -> QPixmap:
    """In device pixels."""
    side = int((size + 4) * pixel_ratio) | 1
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    scale = size * pixel_ratio * (1.0 if shape in ("circle", "square") else 1.2)
    path = QTransform.fromScale(scale, scale).map(_outline(shape))
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(QPointF(side / 2, side / 2))
        if hollow:
            painter.strokePath(path, QPen(QColor(ink), 1.3 * pixel_ratio))
        else:
            painter.fillPath(path, QColor(ink))
    return pixmap


def _outline(shape: Marker) -> QPainterPath:
    if shape not in ARROWS:
        return Symbols[_SYMBOLS[shape]]
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(x, -y) for x, y in ARROWS[shape]]))
    return path
