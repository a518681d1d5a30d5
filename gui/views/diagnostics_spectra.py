"""The Diagnostics tab's page on a spectrum: as the fit sees it, and where along it the fit looks."""

from typing import Any

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.importance import band_figure, input_importance
from svr_lab.engine.insight.spectra import channels_of, spectra_figure
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.pane import PatientPane, Work

CAPTION = "A band is moved together with whatever goes with it in the data, so that the spectrum stays a real one."


class SpectraPane(PatientPane):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.spectra, self.bands = Plot("Corrected spectra"), Plot("Importance along the spectrum")
        self.body.addWidget(self.spectra, 3)
        self.body.addWidget(self.bands, 2)
        self.bands.follow_x(self.spectra)
        self.spectra.canvas.y_axis.share_width(self.bands.canvas.y_axis)

    def work(self, result: Result) -> Work | None:
        def draw(job: Job) -> tuple[Figure, Figure | None]:
            importance = input_importance(result.fit, result.settings.seed, job)
            return spectra_figure(result.fit, corrected=True), band_figure(result.fit, importance)

        self.caption.setText(CAPTION)
        return draw if channels_of(result.fit) else None

    def present(self, figures: Any) -> None:
        for plot, figure in zip((self.spectra, self.bands), figures or (None, None), strict=True):
            plot.show_figure(figure)
