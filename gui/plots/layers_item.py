"""Paints a figure's layers. It works in screen coordinates, so values such as 1.7e9 lose no precision."""

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from svr_lab.engine.arrays import Floats, stretches
from svr_lab.engine.figures.extent import cell_edges, on_axis
from svr_lab.engine.figures.figure import Band, Bars, Figure, Heatmap, Line, Points, Rule, Stems
from svr_lab.engine.figures.palette import BAND_OPACITY, CAP_WIDTH, COLOUR_MAP
from svr_lab.gui.plots import marks
from svr_lab.gui.plots.axis_item import AxisItem
from svr_lab.gui.text_size import text_scale
from svr_lab.gui.theme import colour

GRID_OPACITY = 0.25
FAR_PIXELS = 2e4  # Qt's dashes and fills crawl on coordinates far off the screen
POINTS_IN_A_PATH = 100  # the time to stroke one grows as the square of its dashes


def heatmap_levels(heatmap: Heatmap) -> tuple[float, float]:
    finite = heatmap.values[np.isfinite(heatmap.values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)


def colour_table() -> np.ndarray:
    return pg.colormap.get(COLOUR_MAP).getLookupTable(nPts=256, alpha=True)


class LayersItem(pg.GraphicsObject):
    """A child of the view box that covers it, whatever the range on show."""

    def __init__(self, view: pg.ViewBox, axes: tuple[AxisItem, AxisItem]) -> None:
        super().__init__()
        self._view, self._axes = view, axes
        self.figure: Figure | None = None
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        self._segments = PrimitiveArray(QLineF, 4)
        self.setParentItem(view)
        view.sigResized.connect(lambda: self.prepareGeometryChange())
        view.sigRangeChanged.connect(lambda: self.update())

    def boundingRect(self) -> QRectF:
        return self._view.rect()

    def x_pixels(self, x: Floats) -> Floats:
        assert self.figure
        low, high = self._view.viewRange()[0]
        return np.clip((on_axis(x, self.figure.x) - low) * (self._view.width() / (high - low)), -FAR_PIXELS, FAR_PIXELS)

    def y_pixels(self, y: Floats) -> Floats:
        assert self.figure
        low, high = self._view.viewRange()[1]
        pixels = (high - on_axis(y, self.figure.y)) * (self._view.height() / (high - low))
        return np.clip(pixels, -FAR_PIXELS, FAR_PIXELS)

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.figure and self.figure.grid:
            self._paint_grid(painter)
        for layer in self.figure.layers if self.figure else ():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, isinstance(layer, Line))
            painter.setPen(Qt.PenStyle.NoPen)
            getattr(self, f"_paint_{type(layer).__name__.lower()}")(painter, layer)

    def _paint_grid(self, painter: QPainter) -> None:
        width, height = self._view.width(), self._view.height()
        x, y = (
            (np.array(axis.tick_positions(low, high, length)) - low) * (length / (high - low))
            for axis, (low, high), length in zip(self._axes, self._view.viewRange(), (width, height), strict=True)
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(marks.pen(colour("muted", GRID_OPACITY)))
        self._draw_segments(painter, x, 0 * x, x, 0 * x + height)
        self._draw_segments(painter, 0 * y, height - y, 0 * y + width, height - y)

    def _paint_points(self, painter: QPainter, points: Points) -> None:
        x, y = self.x_pixels(points.x), self.y_pixels(points.y)
        shown = np.isfinite(x + y)
        if not shown.any():
            return
        ratio = painter.device().devicePixelRatioF()
        pixmap = marks.marker(points, ratio)
        side = pixmap.width()
        self._fragments.resize(int(shown.sum()))
        fragments = self._fragments.ndarray()
        fragments[:, 0], fragments[:, 1] = x[shown], y[shown]
        fragments[:, 2:] = (0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
        first, how_many = self._fragments.drawargs()
        painter.drawPixmapFragments(first, how_many, pixmap)

    def _paint_line(self, painter: QPainter, line: Line) -> None:
        x, y = self.x_pixels(line.x), self.y_pixels(line.y)
        painter.setPen(marks.pen(colour(line.tone), line.width, line.dash))
        if line.dash == "solid":  # separate segments are many times faster than one wide path
            self._draw_segments(painter, x[:-1], y[:-1], x[1:], y[1:])
        else:
            self._draw_dashes(painter, x, y)

    def _draw_dashes(self, painter: QPainter, x: Floats, y: Floats) -> None:
        pen, lengths = painter.pen(), np.r_[0, np.nancumsum(np.hypot(np.diff(x), np.diff(y)))]
        for start in range(0, len(x) - 1, POINTS_IN_A_PATH):
            run = slice(start, start + POINTS_IN_A_PATH + 1)
            pen.setDashOffset(lengths[start] / pen.widthF())
            painter.strokePath(pg.arrayToQPath(x[run], y[run], connect="finite"), pen)

    def _paint_stems(self, painter: QPainter, stems: Stems) -> None:
        x, start, end = self.x_pixels(stems.x), self.y_pixels(stems.start), self.y_pixels(stems.end)
        start = np.where(np.isnan(start) & (stems.start <= 0), FAR_PIXELS, start)  # off the foot of a logarithmic axis
        painter.setPen(marks.pen(colour(stems.tone, 1 if stems.capped else marks.STEM_OPACITY)))
        self._draw_segments(painter, x, start, x, end)
        half = CAP_WIDTH * text_scale() / 2
        for y in (start, end) if stems.capped else ():
            self._draw_segments(painter, x - half, y, x + half, y)

    def _draw_segments(self, painter: QPainter, *ends: Floats) -> None:
        segments = np.column_stack(ends)
        segments = segments[np.isfinite(segments).all(axis=1)]
        if len(segments):
            self._segments.resize(len(segments))
            self._segments.ndarray()[:] = segments
            painter.drawLines(*self._segments.drawargs())

    def _paint_band(self, painter: QPainter, band: Band) -> None:
        x, low, high = self.x_pixels(band.x), self.y_pixels(band.low), self.y_pixels(band.high)
        low = np.where(np.isnan(low) & (band.low <= 0), FAR_PIXELS, low)  # off the foot of a logarithmic axis
        painter.setBrush(colour(band.tone, BAND_OPACITY))
        for start, end in stretches(np.isfinite(x + low + high)):
            run = slice(start, end)
            outline = np.r_[x[run], x[run][::-1]], np.r_[low[run], high[run][::-1]]
            painter.drawPolygon(pg.functions.arrayToQPolygonF(*outline))

    def _paint_bars(self, painter: QPainter, bars: Bars) -> None:
        across = bars.positions - bars.thickness / 2, bars.positions + bars.thickness / 2
        along = np.zeros(len(bars.lengths)), bars.lengths
        xs, ys = (along, across) if bars.horizontal else (across, along)
        left, right = (np.nan_to_num(self.x_pixels(x), nan=-FAR_PIXELS) for x in xs)
        bottom, top = (np.nan_to_num(self.y_pixels(y), nan=FAR_PIXELS) for y in ys)
        ink = colour(bars.tone, marks.BAR_OPACITY)
        for x, y, width, height in np.column_stack([left, top, right - left, bottom - top]).tolist():
            painter.fillRect(QRectF(x, y, width, height).normalized(), ink)

    def _paint_rule(self, painter: QPainter, rule: Rule) -> None:
        painter.setPen(marks.pen(colour(rule.tone), 2 if rule.handle else 1, rule.dash))
        position, start = np.array([rule.position]), np.zeros(1)
        if rule.vertical:
            x = self.x_pixels(position)
            self._draw_segments(painter, x, start, x, start + self._view.height())
        else:
            y = self.y_pixels(position)
            self._draw_segments(painter, start, y, start + self._view.width(), y)

    def _paint_heatmap(self, painter: QPainter, heatmap: Heatmap) -> None:
        assert self.figure
        low, high = heatmap_levels(heatmap)
        shades = np.nan_to_num((heatmap.values - low) / (high - low or 1) * 255).clip(0, 255).astype(np.uint8)
        pixels = np.ascontiguousarray(colour_table()[shades])
        pixels[~np.isfinite(heatmap.values)] = 0
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888)
        (left, right), (bottom, top) = cell_edges(heatmap.x, self.figure.x), cell_edges(heatmap.y, self.figure.y)
        (x_low, x_high), (y_low, y_high) = self._view.viewRange()
        per_x, per_y = self._view.width() / (x_high - x_low), self._view.height() / (y_high - y_low)
        cells_to_pixels = QTransform.fromTranslate((left - x_low) * per_x, (y_high - bottom) * per_y).scale(
            (right - left) * per_x / image.width(), (bottom - top) * per_y / image.height()
        )
        painter.save()
        painter.setTransform(cells_to_pixels, combine=True)
        painter.drawImage(0, 0, image)
        painter.restore()
