"""The Diagnostics tab."""

from PySide6.QtWidgets import QGridLayout, QTabWidget, QWidget

from svr_lab.engine.insight.forecast_errors import forecasts_in
from svr_lab.engine.insight.spectra import channels_of
from svr_lab.gui.document import Document
from svr_lab.gui.views.diagnostics_forecasts import ForecastsPane
from svr_lab.gui.views.diagnostics_plots import ContourPane, ImportancePane, MeasuredPane, QuantilePane, ResidualPane
from svr_lab.gui.views.diagnostics_spectra import SpectraPane
from svr_lab.gui.views.diagnostics_suspects import SuspectsPane
from svr_lab.gui.views.diagnostics_sweeps import EpsilonPane, MapPane


class DiagnosticsView(QTabWidget):
    """Several pages, of which only the visible one does any work."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setAccessibleName("Diagnostics")
        self.setDocumentMode(True)
        self.measured, self.residuals = MeasuredPane(document), ResidualPane(document)
        self.quantiles, self.suspects = QuantilePane(document), SuspectsPane(document)
        self.importance, self.contour = ImportancePane(document), ContourPane(document)
        self.epsilon, self.map = EpsilonPane(document), MapPane(document)

        errors: list[list[QWidget]] = [[self.measured, self.residuals], [self.quantiles, self.suspects]]
        self._add_page("Errors", "How the fit misses, and the rows that it misses most", errors)
        inputs = self._add_page("Inputs", "Which inputs matter, and how", [[self.importance, self.contour]])
        self._inputs_page = self.count() - 1
        inputs.setColumnStretch(0, 2)
        inputs.setColumnStretch(1, 3)
        settings = self._add_page(
            "Settings", "How the error changes with ε, C and the width", [[self.epsilon], [self.map]]
        )
        settings.setRowStretch(0, 2)
        settings.setRowStretch(1, 3)
        self._document, self.forecasts = document, ForecastsPane(document)
        self._add_page("Forecasts", "How the error of a series' forecasts grows with the horizon", [[self.forecasts]])
        self._forecasts_page = self.count() - 1
        self.setTabVisible(self._forecasts_page, False)
        document.result_changed.connect(self._offer_forecasts)
        self._offer_forecasts()
        self.spectra = SpectraPane(document)
        self._add_page("Spectra", "The spectra as the fit sees them, and the bands that matter", [[self.spectra]])
        self._spectra_page = self.count() - 1
        self.setTabVisible(self._spectra_page, False)
        document.result_changed.connect(self._offer_spectra)
        self._offer_spectra()

    def _offer_spectra(self) -> None:
        """A spectrum alone would leave the Inputs page one bar and no map. The pages stay while a fit is awaited."""
        if result := self._document.result:
            channels = len(channels_of(result.fit))
            self.setTabVisible(self._spectra_page, channels > 0)
            self.setTabVisible(self._inputs_page, channels < len(result.fit.samples.inputs))

    def _offer_forecasts(self) -> None:
        """The page stays while a changed fit waits for its validation."""
        if (result := self._document.result) is None or result.validation:
            self.setTabVisible(self._forecasts_page, bool(result and forecasts_in(result)))

    def _add_page(self, name: str, tip: str, rows: list[list[QWidget]]) -> QGridLayout:
        page = QWidget()
        grid = QGridLayout(page)
        grid.setContentsMargins(6, 6, 6, 4)
        for row, panes in enumerate(rows):
            grid.setRowStretch(row, 1)
            for column, pane in enumerate(panes):
                grid.setColumnStretch(column, 1)
                grid.addWidget(pane, row, column)
        self.setTabToolTip(self.addTab(page, name), tip)
        return grid
