"""The widget that shows a Figure."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QVBoxLayout, QWidget

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.figures.extent import MARGIN, Span, extent, off_axis
from svr_lab.engine.figures.figure import Figure, Heatmap, Points
from svr_lab.engine.figures.styling import Styling, plot_key
from svr_lab.engine.figures.thinning import MOST_UNTHINNED, is_crowded, thinned
from svr_lab.engine.insight.styled_rows import styled
from svr_lab.gui.jobs import Lane
from svr_lab.gui.plots.canvas import Canvas, Pointer
from svr_lab.gui.plots.legend import Legend
from svr_lab.gui.plots.styles import PlotStyles, StyledPlot
from svr_lab.gui.text_size import text_scale
from svr_lab.gui.widgets.text import button

View = tuple[Span, Span]
Purpose = Literal["export", "copy", "edit"]
FOCUS_FRAME = 1
POINT_RADIUS = 4
LEAST_FILL = 0.75  # a range is kept while the figure fills this much of it, so axes don't twitch in a drag


class FigureRequest(QEvent):
    """Sent to the window, which knows how to export, copy and edit."""

    TYPE = QEvent.Type(QEvent.registerEventType())

    def __init__(self, plot: StyledPlot, purpose: Purpose) -> None:
        super().__init__(self.TYPE)
        self.plot, self.purpose = plot, purpose


class Plot(QWidget):
    """The wheel zooms, and the context menu has logarithmic axes, editing, export and copy.

    `clicked`, `double_clicked` and `dragged` carry a Pointer. `rows_picked` carries row numbers, and whether they
    toggle the selection or replace it. `drawn` carries the figure that has just been painted.
    """

    clicked = Signal(Pointer)
    double_clicked = Signal(Pointer)
    dragged = Signal(Pointer)
    drag_finished = Signal()
    rows_picked = Signal(object, bool)
    view_moved = Signal()
    drawn = Signal(object)

    def __init__(self, name: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.figure: Figure | None = None
        self.log_axes: dict[str, bool] = {}
        self.zoomed = False
        self._leader: Plot | None = None
        self._on_canvas: Figure | None = None
        self._drawn_unstyled: Figure | None = None
        self._styles: PlotStyles | None = None
        self._styling = Styling()
        self._selection: Ints = np.empty(0, np.int64)
        self._lane = Lane(self)
        self._legend, self.canvas = Legend(), Canvas()
        self._reset = button("Reset view", "Show everything again", self.reset_view)
        self._reset.setParent(self)
        self._reset.hide()
        self._legend.setBackgroundRole(QPalette.ColorRole.Base)
        self._legend.setAutoFillBackground(True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.setMinimumSize(160, 110)
        column = QVBoxLayout(self)
        column.setContentsMargins(*[FOCUS_FRAME] * 4)
        column.setSpacing(0)
        column.addWidget(self._legend)
        column.addWidget(self.canvas, 1)

        self.canvas.clicked.connect(self._click)
        self.canvas.double_clicked.connect(self.double_clicked)
        self.canvas.dragged.connect(self.dragged)
        self.canvas.drag_finished.connect(self.drag_finished)
        self.canvas.drag_finished.connect(self._redraw)
        self.canvas.boxed.connect(self._pick_box)
        self.canvas.painted.connect(lambda: self.drawn.emit(self._on_canvas))
        self.canvas.view.sigRangeChangedManually.connect(self._moved_by_hand)

    def sizeHint(self) -> QSize:
        return QSize(320, 200)

    def show_figure(self, figure: Figure | None) -> None:
        """The user's zoom stays for as long as the axes do. None clears the plot."""
        shown, self.figure = self.figure, figure
        if figure is None:
            self._lane.cancel()
            self._draw(None, None, (None, None))
            return
        for side in ("x", "y"):
            if shown is None or getattr(shown, side).label != getattr(figure, side).label:
                self._set_zoomed(False)
                if shown:
                    self._lane.cancel()
                    self.log_axes.pop(side, None)
        self._redraw()

    def follow_x(self, leader: "Plot") -> None:
        """Take the x axis from another plot, and zoom only along y."""
        self._leader = leader
        self.canvas.view.setMouseEnabled(x=False)
        leader.canvas.view.sigXRangeChanged.connect(self._take_x)
        leader.view_moved.connect(self._redraw)

    def set_leader(self, leader: "Plot | None") -> None:
        """Pause `follow_x` with None, while the two plots have different x axes, or go on with it."""
        self._leader = leader
        self.canvas.view.setMouseEnabled(x=leader is None)

    def _take_x(self, _: object, span: tuple[float, float]) -> None:
        if self._leader:
            self.canvas.view.setXRange(*span, padding=0)

    def set_selection(self, rows: Ints) -> None:
        if len(rows) or len(self._selection):
            self._selection = rows
            self._redraw()

    def can_be_log(self, side: str) -> bool:
        if self.figure is None or _is_map(self.figure) or (side == "x" and self._leader):
            return False
        axis = getattr(self.figure, side)
        return not (axis.date or axis.categories)

    def set_log(self, side: str, log: bool) -> None:
        """`side` is "x" or "y"."""
        if self.log_axes.get(side) != log:
            self.log_axes[side] = log
            self.reset_view()

    def reset_view(self) -> None:
        self._set_zoomed(False)
        self._redraw()
        self.view_moved.emit()

    def view(self) -> View:
        x, y = self.canvas.view.viewRange()
        return (x[0], x[1]), (y[0], y[1])

    def figure_as_shown(self) -> Figure | None:
        """With the user's logarithmic axes and zoom."""
        figure = self._with_log_axes()
        if figure is None or not self.zoomed:
            return figure
        x, y = (
            replace(axis, limits=(off_axis(low, axis), off_axis(high, axis)))
            for axis, (low, high) in zip((figure.x, figure.y), self.view(), strict=True)
        )
        return replace(figure, x=x, y=y)

    def request(self, purpose: Purpose) -> None:
        if (figure := self._with_log_axes()) and (styles := self._found_styles()):
            plot = StyledPlot(styles.document, self.styling(), figure, self.figure_as_shown() if self.zoomed else None)
            QApplication.sendEvent(self.window(), FigureRequest(plot, purpose))

    def styling(self) -> Styling:
        """A plot that follows another's x axis has its styling too."""
        if self.figure is None or (styles := self._found_styles()) is None:
            return Styling()
        own = styles.of(plot_key(self.accessibleName(), self.figure))
        return own.following(self._leader.styling()) if self._leader else own

    def _found_styles(self) -> PlotStyles | None:
        """A plot is built before it has a window."""
        if self._styles is None and (styles := PlotStyles.above(self)):
            self._styles = styles
            styles.changed.connect(self._restyle)
        return self._styles

    def _restyle(self) -> None:
        if self.figure and (styling := self.styling()) != self._styling:
            self.reset_view() if styling.limits != self._styling.limits else self._redraw()

    def _with_log_axes(self) -> Figure | None:
        if self.figure is None:
            return None
        axes = {side: replace(getattr(self.figure, side), log=log) for side, log in self.log_axes.items()}
        if (drawn := self._drawn_unstyled) and (self.zoomed or self.canvas.grabbed):
            # The view is being held, so a figure that would choose another scale must wait.
            for side in ("x", "y"):
                if (own := getattr(self.figure, side)).label == (held := getattr(drawn, side)).label:
                    axes[side] = replace(own, log=held.log, knee=held.knee)
        if self._leader and (leading := self._leader.figure_as_shown()):
            axes["x"] = leading.x
        return replace(self.figure, x=axes.get("x", self.figure.x), y=axes.get("y", self.figure.y))

    def _redraw(self) -> None:
        if (figure := self._with_log_axes()) is None:
            return
        held = self.zoomed or self.canvas.grabbed is not None
        self._styling = styling = self.styling()
        dataset = self._styles.document.dataset if self._styles else None
        prepare = partial(_prepared, figure, styling, dataset, self._selection, self.view() if held else None)
        if is_crowded(figure) or (styling.means and dataset and len(dataset.table) > MOST_UNTHINNED):
            self._lane.submit(lambda _: prepare(), partial(self._draw, self.figure, figure), interrupt=False)
        else:
            self._lane.cancel()
            self._draw(self.figure, figure, prepare())

    def _draw(
        self, source: Figure | None, unstyled: Figure | None, prepared: tuple[Figure | None, View | None]
    ) -> None:
        figure, needed = prepared
        canvas, before = self.canvas, self.canvas.layers.figure
        self._on_canvas, self._drawn_unstyled, canvas.layers.figure = source, unstyled, figure
        self._legend.describe(figure)
        canvas.item.setVisible(figure is not None)
        if figure:
            canvas.x_axis.describe(figure.x)
            canvas.y_axis.describe(figure.y)
            if before is None or before.equal_scales != figure.equal_scales:
                canvas.view.setAspectLocked(figure.equal_scales)
        if figure and needed and not self.zoomed:
            exact = before is None or _is_map(figure)
            sizes = canvas.view.width(), canvas.view.height()
            x, y = (
                span if exact or axis.limits or not _serves(shown, span, pixels) else shown
                for axis, shown, span, pixels in zip((figure.x, figure.y), self.view(), needed, sizes, strict=True)
            )
            x = self._leader.view()[0] if self._leader else x
            if (x, y) != self.view():
                canvas.view.setRange(xRange=x, yRange=y, padding=0)
        canvas.layers.update()

    def _set_zoomed(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        self._reset.setVisible(zoomed)
        self._place_reset()

    def _place_reset(self) -> None:
        self._reset.adjustSize()
        self._reset.move(self.width() - self._reset.width() - 6, self._legend.height() + 4)
        self._reset.raise_()

    def _moved_by_hand(self) -> None:
        self._set_zoomed(True)
        self._redraw()
        self.view_moved.emit()

    def _click(self, pointer: Pointer) -> None:
        if self.figure and _selectable(self.figure):
            self.rows_picked.emit(np.array([] if pointer.row is None else [pointer.row], np.int64), pointer.adding)
        self.clicked.emit(pointer)

    def _pick_box(self, start: Pointer, end: Pointer) -> None:
        (left, right), (bottom, top) = sorted((start.x, end.x)), sorted((start.y, end.y))
        picked = [
            rows[(points.x >= left) & (points.x <= right) & (points.y >= bottom) & (points.y <= top)]
            for points, rows in (_selectable(self.figure) if self.figure else [])
        ]
        if picked:
            self.rows_picked.emit(np.concatenate(picked), end.adding)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus():
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), self.palette().highlight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_reset()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.canvas.recolour()
        elif event.type() == QEvent.Type.FontChange:
            self.canvas.x_axis.refont()
            self.canvas.y_axis.refont()

    def showEvent(self, event: QShowEvent) -> None:
        self.canvas.recolour()
        self._restyle()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (figure := self._with_log_axes()) is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Title, limits and colours…", partial(self.request, "edit"))
        menu.addAction("Export plot…", partial(self.request, "export"))
        menu.addAction("Copy plot", partial(self.request, "copy"))
        menu.addSeparator()
        for side, axis in (("x", figure.x), ("y", figure.y)):
            action = menu.addAction(f"Logarithmic {side} axis", partial(self.set_log, side, not axis.log))
            action.setCheckable(True)
            action.setChecked(axis.log)
            action.setEnabled(self.can_be_log(side))
        menu.addAction("Reset view", self.reset_view)
        menu.popup(event.globalPos())


def _is_map(figure: Figure) -> bool:
    """Whether the picture depends on the axes staying as they are."""
    return figure.equal_scales or any(isinstance(layer, Heatmap) for layer in figure.layers)


def _selectable(figure: Figure) -> list[tuple[Points, Ints]]:
    return [(layer, layer.rows) for layer in figure.layers if isinstance(layer, Points) and layer.rows is not None]


def _prepared(
    figure: Figure, styling: Styling, dataset: Dataset | None, selection: Ints, held_view: View | None
) -> tuple[Figure, View | None]:
    """Any thread: the figure styled, with its selection ringed and its crowds thinned, and the view that it needs."""
    selectable, figure = _selectable(figure), styled(figure, styling, dataset)
    needed = None if held_view else extent(figure)
    rings = []
    for points, rows in selectable if len(selection) else []:
        chosen = np.isin(rows, selection)
        rings.append(Points(points.x[chosen], points.y[chosen], size=points.size + 7, hollow=True, tone="purple"))
    ringed = replace(figure, layers=(*figure.layers, *rings))
    # Equal scales show more than is needed, by a margin that only the widget knows.
    return ringed if figure.equal_scales else thinned(ringed, held_view or needed), needed


def _serves(shown: Span, needed: Span, pixels: float) -> bool:
    """Half of the margin may be given up, but not what the outermost point needs to be drawn whole."""
    spare = min(max(MARGIN - POINT_RADIUS * text_scale() / max(pixels, 1), 0), MARGIN / 2)
    slack = spare * (needed[1] - needed[0])
    covers = shown[0] <= needed[0] + slack and needed[1] - slack <= shown[1]
    return covers and needed[1] - needed[0] >= LEAST_FILL * (shown[1] - shown[0])
