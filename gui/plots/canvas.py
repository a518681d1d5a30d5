"""The axes, and what the mouse does between them."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QApplication, QGraphicsGridLayout, QRubberBand

from svr_lab.engine.figures.extent import off_axis
from svr_lab.engine.figures.figure import Layer, Line, Points, Rule
from svr_lab.gui.plots.axis_item import AxisItem
from svr_lab.gui.plots.layers_item import LayersItem
from svr_lab.gui.text_size import text_scale
from svr_lab.gui.theme import colour

REACH_PIXELS = 8
ADDING_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


@dataclass(frozen=True)
class Pointer:
    """A place on a plot in the data's units, and what lies there.

    `index` is the position within a layer that was not thinned, and `row` the point's row number.
    """

    x: float
    y: float
    handle: str = ""
    index: int = 0
    row: int | None = None
    adding: bool = False


class Canvas(pg.GraphicsView):
    """The left button drags handles and selects; it pans where it can do neither, as the middle one does."""

    clicked = Signal(Pointer)
    double_clicked = Signal(Pointer)
    dragged = Signal(Pointer)
    drag_finished = Signal()
    boxed = Signal(Pointer, Pointer)
    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.x_axis, self.y_axis = AxisItem("bottom"), AxisItem("left")
        self.view = pg.ViewBox(enableMenu=False)
        self.item = _arranged(self.view, self.x_axis, self.y_axis)
        self.setCentralItem(self.item)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)  # a moved axis would leave specks
        self.view.disableAutoRange()
        self.view.sigResized.connect(self._relabel)
        self.layers = LayersItem(self.view, (self.x_axis, self.y_axis))
        self.placeholder = ""
        self.grabbed: Pointer | None = None
        self._press: QPointF | None = None
        self._moved = False
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.recolour()

    def recolour(self) -> None:
        self.setBackground(QApplication.palette().color(QPalette.ColorRole.Base))
        self.x_axis.recolour()
        self.y_axis.recolour()

    def pointer(self, position: QPointF, adding: bool = False) -> Pointer:
        """What lies at a position in this widget. Points win over lines, and handles over what has none."""
        figure = self.layers.figure
        assert figure
        scene = self.mapToScene(position.toPoint())
        place, pixel = self.view.mapSceneToView(scene), self.view.mapFromScene(scene)
        x, y = off_axis(place.x(), figure.x), off_axis(place.y(), figure.y)
        best, found = np.inf, Pointer(x, y, adding=adding)
        for layer in figure.layers:
            rows = layer.rows if isinstance(layer, Points) else None
            if not layer.handle and rows is None:
                continue
            distances = np.nan_to_num(self._distances(layer, pixel), nan=np.inf)
            if distances.size and (distance := distances.min()) <= REACH_PIXELS * text_scale():
                rank = distance + (0 if isinstance(layer, Points) else 3) + (0 if layer.handle else 0.5)
                if rank < best:
                    index = int(distances.argmin())
                    row = None if rows is None else int(rows[index])
                    best, found = rank, Pointer(x, y, layer.handle, index, row, adding)
        return found

    def _distances(self, layer: Layer, pixel: QPointF) -> np.ndarray:
        if isinstance(layer, Rule):
            position = np.array([layer.position])
            if layer.vertical:
                return abs(self.layers.x_pixels(position) - pixel.x())
            return abs(self.layers.y_pixels(position) - pixel.y())
        if not isinstance(layer, Points | Line):
            return np.empty(0)
        offsets = (self.layers.x_pixels(layer.x) - pixel.x()) + 1j * (self.layers.y_pixels(layer.y) - pixel.y())
        if isinstance(layer, Line):
            steps = np.diff(offsets)
            along = -(offsets[:-1] * steps.conj()).real / np.maximum(abs(steps) ** 2, 1e-12)
            offsets = offsets[:-1] + along.clip(0, 1) * steps
        return abs(offsets)

    def _has_rows(self) -> bool:
        layers = self.layers.figure.layers if self.layers.figure else ()
        return any(isinstance(layer, Points) and layer.rows is not None for layer in layers)

    def _pans(self) -> bool:
        """A drag that just misses a handle must not carry it out of view."""
        layers = self.layers.figure.layers if self.layers.figure else ()
        return not (self._has_rows() or any(layer.handle for layer in layers))

    def _event_pointer(self, event: QMouseEvent) -> Pointer:
        return self.pointer(event.position(), bool(event.modifiers() & ADDING_KEYS))

    def _is_inside(self, event: QMouseEvent) -> bool:
        inside = self.view.sceneBoundingRect().contains(self.mapToScene(event.position().toPoint()))
        return inside and self.layers.figure is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            event.ignore()
            return
        if event.button() == Qt.MouseButton.LeftButton and self._is_inside(event):
            self._press, self._moved = event.position(), False
            pointer = self._event_pointer(event)
            self.grabbed = pointer if pointer.handle else None
            if not self._pans():
                return
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press is None or self.layers.figure is None:
            over_handle = self._is_inside(event) and not event.buttons() and self._event_pointer(event).handle
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if over_handle else Qt.CursorShape.ArrowCursor)
            super().mouseMoveEvent(event)
            return
        self._moved |= (event.position() - self._press).manhattanLength() > 3
        if not self._moved:
            return
        if held := self.grabbed:
            now = self._event_pointer(event)
            self.dragged.emit(Pointer(now.x, now.y, held.handle, held.index, held.row))
        elif self._has_rows():
            self._band.setGeometry(QRect(self._press.toPoint(), event.position().toPoint()).normalized())
            self._band.show()
        elif self._pans():
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() != Qt.MouseButton.LeftButton or self._press is None:
            return
        press, grabbed, self._press, self.grabbed = self._press, self.grabbed, None, None
        self._band.hide()
        if self.layers.figure is None:
            return
        if not self._moved:
            self.clicked.emit(self._event_pointer(event))
        elif grabbed:
            self.drag_finished.emit()
        elif self._has_rows():
            self.boxed.emit(self.pointer(press), self._event_pointer(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._is_inside(event):
            self.double_clicked.emit(self._event_pointer(event))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.layers.figure is None and self.placeholder:
            with QPainter(self.viewport()) as painter:
                painter.setPen(colour("muted"))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(20, 0, -20, 0), centred, self.placeholder)
        self.painted.emit()

    def _relabel(self) -> None:
        self.x_axis.relabel()
        self.y_axis.relabel()


def _arranged(view: pg.ViewBox, x_axis: AxisItem, y_axis: AxisItem) -> pg.GraphicsWidget:
    """In place of pyqtgraph's PlotItem, which takes several times as long to build controls that we don't use."""
    item = pg.GraphicsWidget()
    grid = QGraphicsGridLayout(item)
    grid.setContentsMargins(4, 8, 14, 2)
    grid.setSpacing(0)
    for part, row, column in ((y_axis, 0, 0), (view, 0, 1), (x_axis, 1, 1)):
        grid.addItem(part, row, column)
    for axis in (x_axis, y_axis):
        axis.linkToView(view)
    return item
