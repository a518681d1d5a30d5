"""A noise density that the user types, or has estimated from the fit's errors."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from svr_lab.engine.figures.figure import Bars, Figure, Line, Rule
from svr_lab.engine.insight.noise_figure import noise_figure
from svr_lab.engine.insight.residual_checks import fair_predictions
from svr_lab.engine.insight.tube import Tube, levelled_errors
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.theory.own_density import estimated_formula
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.theory.page import FollowingPage
from svr_lab.gui.widgets.formula_field import SYNTAX
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.noise_picker import density_field
from svr_lab.gui.widgets.text import button, plain_label

INTRODUCTION = (
    "The theory holds for any symmetric density with a finite variance. Its height and width don't matter, since it is "
    f"normalised and scaled to the data's σ. {SYNTAX}"
)


class OwnDensityPage(FollowingPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._checker = Lane(self)
        self._in_use = ""
        self.formula, self.message, self.plot = density_field(), Message(), Plot("Errors over the noise model")
        self.use_button = button("Use", "Make this the fit's noise model", self._use_typed)
        self.estimate_button = button(
            "Estimate from residuals", "Fit a smooth symmetric density to the errors, and use it", self._use_estimate
        )
        row = QHBoxLayout()
        row.addWidget(plain_label("φ(x) ∝"))
        row.addWidget(self.formula, 1)
        row.addWidget(self.use_button)
        row.addWidget(self.estimate_button)
        column = QVBoxLayout(self)
        column.addWidget(plain_label(INTRODUCTION, wrap=True, muted=True))
        column.addLayout(row)
        column.addWidget(self.message)
        column.addWidget(self.plot, 1)
        self.formula.returnPressed.connect(self._use_typed)
        document.dataset_changed.connect(self._checker.cancel)

    def prepare(self, tube: Tube) -> Callable[[], Figure | None]:
        result = self.document.result
        self.estimate_button.setEnabled(result is not None)
        # Only a new formula is shown, so that one that was refused stays to be mended.
        if tube.spec.formula not in ("", self._in_use):
            self.formula.set_value(tube.spec.formula)
        self._in_use = tube.spec.formula
        return lambda: _figure(result, tube)

    def present(self, prepared: Figure | None) -> None:
        self.plot.show_figure(prepared)

    def _use_typed(self) -> None:
        text = self.formula.text()
        self._use(lambda: text)

    def _use_estimate(self) -> None:
        if result := self.document.result:
            self._use(lambda: estimated_formula(levelled_errors(result.fit, fair_predictions(result)[0])))

    def _use(self, formula: Callable[[], str]) -> None:
        def checked(_: object) -> NoiseSpec:
            spec = NoiseSpec("formula", formula=formula())
            noise_model(spec)
            return spec

        self.message.clear()
        self._checker.submit(checked, lambda spec: self.document.change_settings(noise=spec), self.message.say)


def _figure(result: Result | None, tube: Tube) -> Figure | None:
    if (figure := noise_figure(result, tube)) is None:
        return None
    labels = {Bars: "your data", Line: tube.noise.label, Rule: "tube"}
    layers = tuple(replace(layer, label=labels[type(layer)]) for layer in figure.layers)
    return replace(figure, layers=layers)
