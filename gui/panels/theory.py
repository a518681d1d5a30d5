"""The Theory panel: where the fit's ε stands on the efficiency curve, and what the noise looks like."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QVBoxLayout, QWidget

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.noise_figure import noise_figure
from svr_lab.engine.insight.tube import LOPSIDED, Tube, tube_of
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.efficiency import LEAST_NU, analyse, fit_optimum, optimum
from svr_lab.engine.theory.figures import LARGEST_TAU, efficiency_figure, loss_figure
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import number
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.plots.canvas import Pointer
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.widgets.noise_picker import NoisePicker
from svr_lab.gui.widgets.text import button, plain_label

DRAG_FRAME_MS = 50


@dataclass(frozen=True, eq=False)
class _Picture:
    tube: Tube
    figures: tuple[Figure | None, Figure | None, Figure | None]
    caption: str


class TheoryPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._lane = Lane(self)
        self._next_frame = QTimer(self, singleShot=True, interval=DRAG_FRAME_MS)
        self._next_frame.timeout.connect(self._redraw)
        self._sigma = 0.0
        self._validated: Result | None = None
        self.noise = NoisePicker("The shape of noise that the fit assumes, which decides the best ε/σ", auto=True)
        self.efficiency, self.residuals = Plot("Efficiency against ε/σ"), Plot("Residuals over the noise model")
        self.loss = Plot("The loss")
        self.efficiency.setToolTip("How much of the data's information the loss uses. Drag the round marker to set ε.")
        self.residuals.setToolTip("The errors (bars), the noise model (curve) and the tube's edges (dashed)")
        self.loss.setToolTip("What a residual costs the fit. Inside the tube it costs nothing.")
        self.caption = plain_label(wrap=True)
        self.caption.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.optimal = button("Use optimal ε", "Put ε on auto, which keeps it at the best ε/σ", self._use_optimal)

        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(plain_label("Theory", bold=True))
        column.addWidget(self.noise)
        column.addWidget(self.efficiency, 5)
        column.addWidget(self.caption)
        column.addWidget(self.optimal)
        column.addWidget(self.residuals, 4)
        column.addWidget(self.loss, 3)

        self.noise.edited.connect(lambda spec: document.change_settings(noise=spec))
        self.efficiency.dragged.connect(self._drag)
        document.replaced.connect(self._clear)
        document.dataset_changed.connect(self._forget)
        document.result_changed.connect(self._follow)
        document.settings_changed.connect(self._follow)
        document.settings_changed.connect(lambda: self.noise.set_value(document.settings.noise))
        self.noise.set_value(document.settings.noise)

    def showEvent(self, event: object) -> None:
        self._follow()

    def _clear(self) -> None:
        self._lane.cancel()
        self._sigma = 0.0
        self.caption.clear()
        for plot in (self.residuals, self.loss):
            plot.show_figure(None)

    def _forget(self) -> None:
        self._validated = None

    def _follow(self) -> None:
        # During a drag the last held-out errors stay, where each frame's residuals would pile up at ±ε.
        if self._document.is_current and (result := self._document.result) and result.validation:
            self._validated = result
        settings = self._document.settings
        self.optimal.setEnabled(settings.epsilon is not None or settings.nu is not None)
        if not self._document.in_gesture:
            self._redraw()
        elif not self._next_frame.isActive():  # three more plots on every frame would slow the fit's own
            self._next_frame.start()

    def _redraw(self) -> None:
        self._next_frame.stop()
        if not self.isVisible():
            return
        work = partial(_picture, self._document.result, self._validated, self._document.settings)
        self._lane.submit(work, self._show, lambda refusal: self.caption.setText(str(refusal)), interrupt=False)

    def _show(self, picture: _Picture) -> None:
        self._sigma = picture.tube.sigma
        chosen = self._document.result and self._document.settings.noise is None
        self.noise.set_chosen(picture.tube.label if chosen else "")
        self.caption.setText(picture.caption)
        self.efficiency.canvas.placeholder = LOPSIDED if picture.tube.lopsided else ""
        for plot, figure in zip((self.efficiency, self.residuals, self.loss), picture.figures, strict=True):
            plot.show_figure(figure)

    def _drag(self, pointer: Pointer) -> None:
        if self._sigma > 0:
            epsilon = min(max(pointer.x, 0), LARGEST_TAU) * self._sigma
            self._document.change_settings(epsilon=float(f"{epsilon:.3g}"))

    def _use_optimal(self) -> None:
        self._document.change_settings(epsilon=None, nu=None)


def _picture(result: Result | None, validated: Result | None, settings: Settings, _: Job) -> _Picture:
    tube = tube_of(result, settings)
    efficiency = efficiency_figure(tube.noise, tube.slack, tube.tau)
    if result is None or tube.tau is None:
        return _Picture(
            tube, (efficiency, None, None), "The data shows no noise, so it needs no tube." if result else ""
        )
    figures = efficiency, noise_figure(validated or result, tube), loss_figure(tube.tau, tube.slack)
    if tube.lopsided:
        sigma = number(tube.sigma, tube.unit).replace(" ", "\u00a0")
        return _Picture(tube, (None, *figures[1:]), f"σ = {sigma}. To follow the mean takes 2-norm slack with ε = 0.")
    return _Picture(tube, figures, _caption(tube, tube.tau))


def _caption(tube: Tube, tau: float) -> str:
    now, best = analyse(tube.noise, tau, tube.slack), fit_optimum(tube.noise, tube.slack)
    sigma, epsilon = (number(ratio * tube.sigma, tube.unit).replace(" ", "\u00a0") for ratio in (1, best.tau))
    capped = "" if best == optimum(tube.noise, tube.slack) else f" with {LEAST_NU:.0%} of rows outside"
    advice = f"For σ = {sigma} the best ε{capped} is {epsilon}."
    if now.efficiency is None or best.efficiency is None:
        return advice
    return f"Efficiency {now.efficiency:.0%} of a possible {best.efficiency:.0%}.\n{advice}"
