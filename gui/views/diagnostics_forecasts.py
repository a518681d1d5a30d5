"""The Diagnostics tab's page for a series: the error of forecasts by horizon."""

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.forecast_errors import forecast_method, forecasts_in, horizon_figure
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.pane import Pane, Work


class ForecastsPane(Pane):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = Plot("Forecast error by horizon")
        self.plot.canvas.placeholder = "The errors of forecasts appear here once the fit is validated."
        self.body.addWidget(self.plot, 1)

    def work(self, result: Result) -> Work | None:
        if (forecasts := forecasts_in(result)) is None:
            return None
        self.caption.setText(forecast_method(forecasts))
        return lambda job: horizon_figure(forecasts, result.fit.samples.target.unit)

    def present(self, figure: Figure | None) -> None:
        self.plot.show_figure(figure)
