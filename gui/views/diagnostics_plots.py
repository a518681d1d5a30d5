"""The Diagnostics tab's plots of the errors and the inputs."""

from typing import Any

from PySide6.QtWidgets import QHBoxLayout

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.contour import contour_figure
from svr_lab.engine.insight.importance import importance_figure, input_importance, leading_inputs
from svr_lab.engine.insight.residual_checks import agreement_figure, quantile_figure, residual_figure
from svr_lab.engine.insight.spectra import channels_of
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.linking import link_selection
from svr_lab.gui.views.pane import LivePane, Pane, PatientPane, Work
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.text import plain_label

PREDICTION = -1
BLANKS = "Blank where there is no data."
BLANKS_AMONG_OTHERS = "The other inputs stay near typical values. Blank where no row has such a combination."


def _single_inputs(result: Result) -> dict[int, str]:
    """Names by index, without the channels of a spectrum."""
    channels = set(channels_of(result.fit))
    return {index: each.name for index, each in enumerate(result.fit.samples.inputs) if index not in channels}


class _PlotPane(Pane):
    def __init__(self, document: Document, name: str, tip: str) -> None:
        super().__init__(document)
        self.plot = Plot(name)
        self.plot.setToolTip(tip)
        self.body.addWidget(self.plot, 1)
        link_selection(self.plot, document)

    def present(self, figure: Figure | None) -> None:
        self.plot.show_figure(figure)

    def add_choices(self, choices: dict[str, Choice]) -> None:
        row = QHBoxLayout()
        for label, choice in choices.items():
            row.addWidget(plain_label(label))
            row.addWidget(choice, 1)
            choice.edited.connect(self.refresh)
        self.body.insertLayout(0, row)


class MeasuredPane(_PlotPane, LivePane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Predicted against measured", "A perfect fit lies on the diagonal")

    def work(self, result: Result) -> Work:
        return lambda job: agreement_figure(result)


class ResidualPane(_PlotPane, LivePane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Residuals", "A pattern here is something that the fit has missed")
        self.along = Choice("Residuals against", "The input to plot the residuals against")
        self.add_choices({"Residuals against": self.along})

    def work(self, result: Result) -> Work:
        self.along.set_options({**_single_inputs(result), PREDICTION: "Prediction"})
        along = None if self.along.value() == PREDICTION else self.along.value()
        return lambda job: residual_figure(result, along)


class QuantilePane(_PlotPane, LivePane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Q–Q plot", "The errors lie on the diagonal if they follow the noise model")

    def work(self, result: Result) -> Work:
        return lambda job: quantile_figure(result)


class ImportancePane(_PlotPane, PatientPane):
    def __init__(self, document: Document) -> None:
        super().__init__(
            document, "Input importance", "How far the prediction moves with one input, which correlated ones follow"
        )

    def work(self, result: Result) -> Work:
        return lambda job: importance_figure(result.fit, input_importance(result.fit, result.settings.seed, job))


class ContourPane(_PlotPane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Contour map", "The prediction over two inputs")
        self.across = Choice("Input across", "The input along the map's x axis")
        self.up = Choice("Input up", "The input along the map's y axis")
        self._names: dict[int, str] = {}
        self._pair_is_set = False
        self.across.edited.connect(lambda: self._keep_apart(self.across, self.up))
        self.up.edited.connect(lambda: self._keep_apart(self.up, self.across))
        self.add_choices({"Across": self.across, "Up": self.up})

    def work(self, result: Result) -> Work | None:
        names = _single_inputs(result)
        if names != self._names:
            self._names, self._pair_is_set = names, False
            for choice in (self.across, self.up):
                choice.set_options(names)
                choice.setEnabled(len(names) > 1)
        has_spectrum = bool(channels_of(result.fit))
        if len(names) < 2:
            self.caption.setText(f"A contour map needs two or more inputs{' beside the spectrum' * has_spectrum}.")
            return None
        self.caption.setText(BLANKS_AMONG_OTHERS if len(names) + has_spectrum > 2 else BLANKS)
        given = [self.across.value(), self.up.value()] if self._pair_is_set else None

        def draw(job: Job) -> tuple[list[int], Figure]:
            pair = given or [index for index in leading_inputs(result.fit) if index in names][:2]
            return pair, contour_figure(result.fit, pair[0], pair[1], job)

        return draw

    def present(self, drawn: Any) -> None:
        super().present(drawn and drawn[1])
        if drawn:
            self._pair_is_set = True
            for choice, index in zip((self.across, self.up), drawn[0], strict=True):
                choice.set_value(index)

    def _keep_apart(self, chosen: Choice, other: Choice) -> None:
        self._pair_is_set = True
        if chosen.value() == other.value():
            other.set_value(next(index for index in self._names if index != chosen.value()))
