"""How a window's plots come by the styling that the project keeps for each."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from svr_lab.engine.document.editing import EditableDocument
from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.figures.styling import Styling
from svr_lab.engine.insight.styled_rows import styled


class PlotStyles(QObject):
    """A child of the window, where any plot finds it. Call `follow` after each edit."""

    changed = Signal()

    def __init__(self, window: QWidget, document: EditableDocument) -> None:
        super().__init__(window)
        self.document = document
        self._stylings = document.project.presentation.stylings

    @staticmethod
    def above(widget: QWidget) -> "PlotStyles | None":
        return widget.window().findChild(PlotStyles, options=Qt.FindChildOption.FindDirectChildrenOnly)

    def of(self, plot: tuple[str, ...]) -> Styling:
        return self.document.project.presentation.styling_of(plot)

    def follow(self) -> None:
        if (stylings := self.document.project.presentation.stylings) != self._stylings:
            self._stylings = stylings
            self.changed.emit()


class StyledPlot:
    """One plot as a dialog edits and exports it. The `zoomed` view holds until the user types other limits."""

    def __init__(self, document: EditableDocument, styling: Styling, figure: Figure, zoomed: Figure | None) -> None:
        self.document, self.styling, self.figure, self._zoomed = document, styling, figure, zoomed

    def restyle(self, styling: Styling) -> None:
        if styling.limits != self.styling.limits:
            self._zoomed = None
        self.styling = styling
        self.document.set_presentation(self.document.project.presentation.with_styling(styling), "Edit a plot")

    def maker(self) -> Callable[[], Figure]:
        """What gives the figure as it is now, in any thread."""
        styling = self.styling.without_limits() if self._zoomed else self.styling
        return partial(styled, self._zoomed or self.figure, styling, self.document.dataset)
