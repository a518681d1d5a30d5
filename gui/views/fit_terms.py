"""The Fit tab's view of a sum: a small plot of each term."""

from PySide6.QtWidgets import QGridLayout

from svr_lab.engine.insight.term_figures import MOST_PLOTS, TermFigures, term_figures
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.linking import link_selection
from svr_lab.gui.views.pane import LivePane, Work

COLUMNS = 2


class TermsPane(LivePane):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plots: list[Plot] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self.body.addLayout(self._grid, 1)

    def work(self, result: Result) -> Work:
        return lambda job: term_figures(result, job)

    def present(self, found: TermFigures | None) -> None:
        figures = [figure for figure in (*found.plots, found.sizes) if figure] if found else []
        while len(self.plots) < len(figures):  # they are made when first needed, which keeps the start quick
            self._add_plot()
        for place, plot in enumerate(self.plots):
            plot.show_figure(figures[place] if place < len(figures) else None)
            if figures:
                plot.setVisible(place < len(figures))
        if found:
            self.caption.setText(found.caption)
            for row in range(MOST_PLOTS // COLUMNS):
                self._grid.setRowStretch(row, int(row * COLUMNS < len(figures)))
            for column in range(COLUMNS):
                self._grid.setColumnStretch(column, int(column < len(figures)))

    def _add_plot(self) -> None:
        plot = Plot(f"Term {len(self.plots) + 1}")
        link_selection(plot, self.document)
        self._grid.addWidget(plot, *divmod(len(self.plots), COLUMNS))
        self.plots.append(plot)
