"""The settings of an experiment."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QWidget

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import FUNCTION_LABELS
from svr_lab.engine.experiments.catalogue import EXPERIMENTS, Experiment
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.kernels import KERNEL_LABELS, KINDS
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.form import labelled
from svr_lab.gui.widgets.formula_field import FormulaField
from svr_lab.gui.widgets.noise_picker import NoisePicker
from svr_lab.gui.widgets.number_field import NumberField

NAME_WIDTH = 56


class SetupForm(QWidget):
    """Numbers are checked when the experiment runs. Curve fits and the location experiment keep their own sizes."""

    edited = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._experiment = EXPERIMENTS["figure1"]
        self._other_sizes: tuple[float | None, float | None] | None = None
        self.function = Choice("Function", "The true function", FUNCTION_LABELS)
        self.formula = FormulaField("Function formula", "A function of x on [−1, 1].", "sin(6*x) * exp(-x^2)")
        self.noise = NoisePicker("The noise that is added", name_width=NAME_WIDTH)
        self.kernel = Choice("Kernel", "The kernel, on unscaled inputs", KERNEL_LABELS)
        self.slack = Choice("Slack", "How a point outside the tube is charged", {1: "1-norm", 2: "2-norm"})
        self.sigma = NumberField("σ", "The noise's standard deviation")
        self.rows = NumberField("Rows", "The number of points in each trial", whole=True)
        self.trials = NumberField("Trials", "More trials give narrower intervals", whole=True)
        self.seed = NumberField("Seed", "The same seed gives the same result", whole=True)
        self.gamma = NumberField("γ", "A larger γ makes the kernel narrower")
        self.degree = NumberField("Degree", "The degree of the spline or polynomial", whole=True)
        self.knots = NumberField("Knots", "The spline's knots; 0 means infinitely many", whole=True)
        self._cells: dict[QWidget, QWidget] = {}
        self._arrange()

        for field in (self.sigma, self.rows, self.trials, self.seed, self.gamma, self.degree, self.knots):
            field.refused.connect(self.refused)
            field.edited.connect(self.edited)
        for control in (self.noise, self.slack, self.formula):
            control.edited.connect(self.edited)
        self.kernel.edited.connect(self._suit_kernel)
        self.function.edited.connect(self._suit_function)
        self.reset()

    def value(self) -> Setup:
        def whole(field: NumberField) -> int:
            return int(field.value() or 0)

        noise, sigma = self.noise.value() or NoiseSpec(), self.sigma.value() or 0.0
        rows, seed, slack, trials = whole(self.rows), whole(self.seed), self.slack.value(), whole(self.trials)
        if not self._experiment.fits:
            return Setup(Recipe(noise=noise, rows=rows, seed=seed), slack=slack, trials=trials)
        function = self.function.value()
        formula = self.formula.text() if function == "formula" else ""
        recipe = Recipe(function, noise, sigma, rows=rows, seed=seed, formula=formula)
        return Setup(
            recipe, self.kernel.value(), self.gamma.value(), whole(self.degree), whole(self.knots), slack, trials
        )

    def set_experiment(self, experiment: Experiment) -> None:
        if experiment.fits != self._experiment.fits:
            rows, trials = self._other_sizes or (experiment.rows, experiment.trials)
            self._other_sizes = self.rows.value(), self.trials.value()
            self.rows.set_value(rows)
            self.trials.set_value(trials)
        self._experiment = experiment
        self._show_controls()

    def reset(self) -> None:
        setup = Setup()
        self.function.set_value(setup.recipe.function)
        self.noise.set_value(setup.recipe.noise)
        self.slack.set_value(setup.slack)
        self.sigma.set_value(setup.recipe.sigma)
        self.seed.set_value(setup.recipe.seed)
        self.rows.set_value(self._experiment.rows)
        self.trials.set_value(self._experiment.trials)
        self._suit_kernel(None)

    def _suit_function(self) -> None:
        """The spline stays only where it is the default, since it can't take many inputs."""
        self._suit_kernel(None if self.kernel.value() == "spline" else self.kernel.value())

    def _suit_kernel(self, name: str | None) -> None:
        """Fill in the kernel's settings with values that suit the function's inputs."""
        function = self.function.value()
        recipe = Recipe() if function == "formula" else Recipe(function)
        kernel = Setup(recipe, name).full_kernel()
        self.kernel.set_value(kernel.name)
        self.gamma.set_value(kernel.rate)
        self.degree.set_value(kernel.setting_values.get("degree", 3))
        self.knots.set_value(kernel.setting_values.get("knots", Setup.knots))
        self._show_controls()
        self.edited.emit()

    def _show_controls(self) -> None:
        fits = self._experiment.fits
        for control in (self.function, self.kernel, self.sigma):
            self._cells[control].setVisible(fits)
        self.formula.setVisible(fits and self.function.value() == "formula")
        for name, field in (("gamma", self.gamma), ("degree", self.degree), ("knots", self.knots)):
            self._cells[field].setVisible(fits and name in KINDS[self.kernel.value()].settings)

    def _arrange(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(4)
        top = Qt.AlignmentFlag.AlignTop
        grid.addWidget(self.noise, 0, 0, top)
        grid.addLayout(self._row(self.slack, self.sigma, self.rows, self.trials, self.seed), 0, 1, top)
        grid.addLayout(self._row(self.function), 1, 0)
        grid.addLayout(self._row(self.kernel, self.gamma, self.degree, self.knots), 1, 1)
        grid.addWidget(self.formula, 2, 0)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 5)

    def _row(self, *controls: QWidget) -> QHBoxLayout:
        row = QHBoxLayout()
        row.setSpacing(10)
        for control in controls:
            self._cells[control] = labelled(control.accessibleName(), control, NAME_WIDTH * (control is controls[0]))
            row.addWidget(self._cells[control], 1)
        return row
