"""A small plot of one trace, whose value is dragged. A dozen of these repaint within a frame."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from svr_lab.engine.arrays import Floats, stretches
from svr_lab.engine.figures.extent import off_axis, on_axis
from svr_lab.engine.figures.figure import Axis, Figure
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.figures.styling import plot_key
from svr_lab.engine.figures.ticks import choose_ticks
from svr_lab.engine.insight.traces import Profile, Trace, trace_figure
from svr_lab.gui.plots.plot import FigureRequest, Purpose
from svr_lab.gui.plots.styles import PlotStyles, StyledPlot
from svr_lab.gui.theme import colour

MARGIN, MARK, FAR = 7, 4, 2e3
KEY_STEPS = 40
Align = Qt.AlignmentFlag


class TracePlot(QWidget):
    """`dragged` carries a value of the input. The `gutter` holds the y axis' labels."""

    dragged = Signal(float)
    released = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.gutter = 0
        self.trace: Trace | None = None
        self._profile: Profile | None = None
        self._index, self._value = 0, np.nan
        self._backdrop = QPixmap()
        self._backdrop_key: object = None
        self._x_span, self._y_span = (0.0, 1.0), (0.0, 1.0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_trace(self, profile: Profile | None, index: int) -> None:
        self._profile, self.trace = profile, profile.traces.get(index) if profile else None
        if profile and (trace := self.trace):
            self._index, self._value = index, profile.row[index]
            self._x_span = _span(trace.x[[0, -1]], trace.axis, 0.5 if trace.axis.categories else 0.0)
            low, high = _span(np.array(profile.y.limits), profile.y, 0.0)
            self._y_span = low - (high - low) / 16, high + (high - low) / 16
        self.update()

    @property
    def figure(self) -> Figure | None:
        return trace_figure(self._profile, self._index) if self._profile and self.trace else None

    def request(self, purpose: Purpose) -> None:
        """Its styling shows in the export alone, since the plots of the grid share their axis."""
        if (figure := self.figure) and (styles := PlotStyles.above(self)):
            plot = StyledPlot(styles.document, styles.of(plot_key("Trace", figure)), figure, None)
            QApplication.sendEvent(self.window(), FigureRequest(plot, "export" if purpose == "edit" else purpose))

    def frame(self) -> QRectF:
        return QRectF(self.rect()).adjusted(self.gutter + MARGIN, 1, -MARGIN, -self.fontMetrics().height() - 2)

    def across(self, values: Floats) -> Floats:
        assert self.trace
        (low, high), frame = self._x_span, self.frame()
        return frame.left() + (on_axis(values, self.trace.axis) - low) / (high - low) * frame.width()

    def _up(self, values: Floats) -> Floats:
        assert self._profile
        (low, high), frame = self._y_span, self.frame()
        return (frame.bottom() - (on_axis(values, self._profile.y) - low) / (high - low) * frame.height()).clip(
            -FAR, FAR
        )

    def _drag_to(self, pixel: float) -> None:
        if self.trace:
            (low, high), frame = self._x_span, self.frame()
            share = (pixel - frame.left()) / max(frame.width(), 1)
            value = off_axis(low + min(max(share, 0), 1) * (high - low), self.trace.axis)
            self.dragged.emit(float(np.clip(value, self.trace.x[0], self.trace.x[-1])))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._drag_to(event.position().x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        side = {int(Qt.Key.Key_Left): -1, int(Qt.Key.Key_Right): 1}.get(event.key())
        if not (side and self.trace):
            super().keyPressEvent(event)
            return
        x, here = self.trace.x, self.across(np.array([self._value]))[0]
        further = x[side * (self.across(x) - here) > self.frame().width() / KEY_STEPS / 2][::side]
        self.dragged.emit(float(further[0] if len(further) else x[::side][-1]))
        self.released.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Export plot…", lambda: self.request("export"))
        menu.addAction("Copy plot", lambda: self.request("copy"))
        menu.popup(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, backdrop = self.frame(), self._current_backdrop()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, backdrop)
            if self.trace and self._profile and frame.isValid():
                painter.setClipRect(frame)
                self._paint_outside(painter, frame, self.trace)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                (self._paint_levels if self.trace.axis.categories else self._paint_curve)(painter, self.trace)
                painter.setClipRect(frame.adjusted(-MARGIN, 0, MARGIN, 0))
                self._paint_value(painter, frame, self._profile)
            painter.setClipping(False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen((self.palette().highlight() if self.hasFocus() else self.palette().mid()).color())
            painter.drawRect(frame)

    def _current_backdrop(self) -> QPixmap:
        """The axes and the marks, which take half of the painting and seldom change in a drag."""
        trace, profile, frame, ratio = self.trace, self._profile, self.frame(), self.devicePixelRatioF()
        drawn = trace and profile and (trace.axis, trace.marks.tobytes(), profile.y, self._x_span)
        if (key := (drawn, frame, ratio, self.palette().cacheKey(), self.font().key())) != self._backdrop_key:
            self._backdrop_key, self._backdrop = key, QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(self.palette().window().color())
            with QPainter(self._backdrop) as painter:
                painter.setFont(self.font())
                painter.fillRect(frame, self.palette().base())
                if trace and profile and frame.isValid():
                    self._paint_axes(painter, frame, trace.axis, profile.y)
                    self._paint_marks(painter, frame, trace)
        return self._backdrop

    def _paint_axes(self, painter: QPainter, frame: QRectF, x_axis: Axis, y_axis: Axis) -> None:
        metrics, ink = self.fontMetrics(), self.palette().placeholderText().color()
        line, (low, high) = metrics.height(), self._y_span
        for position, label in zip(*choose_ticks(y_axis, low, high, frame.height(), 2 * line), strict=True):
            y = frame.bottom() - (position - low) / (high - low) * frame.height()
            painter.setPen(colour("muted", 0.18))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            if self.gutter:
                painter.setPen(ink)
                painter.drawText(QRectF(0, max(y - line / 2, 0), self.gutter + 3, line), Align.AlignRight, label)
        painter.setPen(ink)
        (low, high), levels = self._x_span, len(x_axis.categories)
        widest = frame.width() / (high - low) - 3 if levels else self.width()
        if levels and widest < 2 * line:  # the list below names them
            painter.drawText(
                QRectF(frame.left(), frame.bottom() + 2, frame.width(), line), Align.AlignCenter, f"{levels} levels"
            )
            return
        room = None if levels else lambda text: metrics.horizontalAdvance(text) + line
        for position, label in zip(
            *choose_ticks(x_axis, low, high, frame.width(), 1 if levels else 3 * line, room), strict=True
        ):
            text = metrics.elidedText(label.split("\n")[0], Qt.TextElideMode.ElideRight, int(widest))
            x, width = frame.left() + (position - low) / (high - low) * frame.width(), metrics.horizontalAdvance(text)
            left = min(max(x - width / 2, self.gutter), self.width() - width)
            painter.drawText(QPointF(left, frame.bottom() + 2 + metrics.ascent()), text)

    def _paint_outside(self, painter: QPainter, frame: QRectF, trace: Trace) -> None:
        if trace.inside.all():
            return
        x = self.across(trace.x)
        edges = np.r_[frame.left(), (x[1:] + x[:-1]) / 2, frame.right()]
        for left, right in edges[stretches(~trace.inside)].tolist():
            painter.fillRect(QRectF(left, frame.top(), right - left, frame.height()), colour("muted", 0.22))

    def _paint_marks(self, painter: QPainter, frame: QRectF, trace: Trace) -> None:
        if not trace.axis.categories:
            marks, bottom = self.across(trace.marks), frame.bottom()
            painter.setPen(colour("muted"))
            painter.drawLines(
                [QLineF(at, bottom - MARK, at, bottom) for at in np.unique(marks[np.isfinite(marks)].round()).tolist()]
            )

    def _paint_curve(self, painter: QPainter, trace: Trace) -> None:
        x, middle = self.across(trace.x), self._up(trace.middle)
        for bound in (trace.lower, trace.upper):
            _stroke(painter, x, self._up(bound), "purple", 1, Qt.PenStyle.DashLine)
        if not trace.inside.all():
            _stroke(painter, x, middle, "blue", 1, Qt.PenStyle.DotLine)
        _stroke(painter, x, np.where(trace.inside, middle, np.nan), "blue", 2, Qt.PenStyle.SolidLine)

    def _paint_levels(self, painter: QPainter, trace: Trace) -> None:
        columns = np.column_stack([self.across(trace.x), *map(self._up, (trace.middle, trace.lower, trace.upper))])
        for x, middle, lower, upper in np.nan_to_num(columns, nan=-FAR).tolist():
            painter.setPen(colour("purple"))
            painter.drawLine(QLineF(x, lower, x, upper))
            painter.fillRect(QRectF(x - 3, middle - 3, 6, 6), colour("blue"))

    def _paint_value(self, painter: QPainter, frame: QRectF, profile: Profile) -> None:
        x, y = self.across(np.array([self._value]))[0], self._up(np.array([profile.value]))[0]
        if np.isfinite(x + y):
            tone: Tone = "red" if profile.caveat else "green"
            painter.setPen(colour(tone))
            painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))
            painter.setBrush(colour(tone))
            painter.drawEllipse(QPointF(x, y), 4, 4)


def _span(ends: Floats, axis: Axis, margin: float) -> tuple[float, float]:
    low, high = np.nan_to_num(on_axis(ends, axis)).tolist()
    margin = margin or (0.0 if high > low else abs(low) / 10 or 1.0)
    return low - margin, high + margin


def _stroke(painter: QPainter, x: Floats, y: Floats, tone: Tone, width: float, style: Qt.PenStyle) -> None:
    """NaN breaks the line."""
    painter.setPen(QPen(colour(tone), width, style))
    for first, end in stretches(np.isfinite(x + y)).tolist():
        painter.drawPolyline(QPolygonF(list(map(QPointF, x[first:end].tolist(), y[first:end].tolist()))))
