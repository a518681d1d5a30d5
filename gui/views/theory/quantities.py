"""I, G, Q and e for the fit on show, and the density that its loss implies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.tube import LOPSIDED, Tube
from svr_lab.engine.theory.efficiency import fit_optimum
from svr_lab.engine.theory.equations import IMPLIED, Equation, equations, verdict
from svr_lab.engine.theory.figures import implied_figure
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.wording import number
from svr_lab.gui.document import Document
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.theory.page import FollowingPage
from svr_lab.gui.widgets.formula import Formula
from svr_lab.gui.widgets.text import plain_label

IMPLIED_WORDS = (
    "Minimising the loss is maximum likelihood for this density (the paper's eq. 7): flat across the tube, and falling "
    "beyond it. Its tails may be stretched without changing the estimate, so only ε is left to suit the real noise."
)


@dataclass(frozen=True, eq=False)
class _Sheet:
    heading: str
    equations: tuple[Equation, ...]
    verdict: str
    implied: str
    figure: Figure


class QuantitiesPage(FollowingPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.heading, self.verdict = plain_label(wrap=True, bold=True), plain_label(wrap=True)
        self.plot, self._implied = Plot("The implied density over the real one"), Formula("", "The implied density")
        meanings = [equation.meaning for equation in equations(noise_model(NoiseSpec()), 0, 1)]
        self._formulas = [Formula("", meaning) for meaning in meanings]
        self.values = {meaning: plain_label(bold=True) for meaning in meanings}
        grid = QGridLayout()
        grid.setHorizontalSpacing(18)
        for row, (formula, (meaning, value)) in enumerate(zip(self._formulas, self.values.items(), strict=True)):
            grid.addWidget(plain_label(meaning), row, 0)
            grid.addWidget(formula, row, 1)
            grid.addWidget(value, row, 2)
            grid.setRowMinimumHeight(row, 26)
        grid.setColumnStretch(2, 1)
        words = QVBoxLayout()
        words.setSpacing(10)
        words.addWidget(self.heading)
        words.addLayout(grid)
        for widget in (self.verdict, self._implied, plain_label(IMPLIED_WORDS, wrap=True, muted=True)):
            words.addWidget(widget)
        words.addStretch(1)
        halves = QHBoxLayout(self)
        halves.setSpacing(16)
        halves.addLayout(words, 1)
        halves.addWidget(self.plot, 1)

    def prepare(self, tube: Tube) -> Callable[[], _Sheet]:
        return partial(_sheet, tube)

    def present(self, prepared: _Sheet) -> None:
        self.heading.setText(prepared.heading)
        self.verdict.setText(prepared.verdict)
        self._implied.set_latex(prepared.implied)
        self.plot.show_figure(prepared.figure)
        for formula, equation in zip(self._formulas, prepared.equations, strict=True):
            formula.set_latex(equation.latex)
            self.values[equation.meaning].setText(equation.value)


def _sheet(tube: Tube) -> _Sheet:
    noise, slack = tube.noise, tube.slack
    whose, tau = ("the best", fit_optimum(noise, slack).tau) if tube.tau is None else ("your", tube.tau)
    caveat = f"{LOPSIDED} These figures are not your fit's, but those of: " if tube.lopsided else ""
    return _Sheet(
        f"{caveat}{noise.label}; {slack}-norm slack; {whose} τ = ε/σ = {number(tau)}; in units of σ",
        equations(noise, tau, slack),
        verdict(noise, slack),
        IMPLIED[slack],
        implied_figure(noise, tau, slack),
    )
