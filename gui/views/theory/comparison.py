"""Noise models overlaid, and the best τ across the polynomial family."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QGridLayout, QVBoxLayout

from engine.figures.figure import Figure
from engine.insight.tube import Tube
from engine.theory.figures import comparison_figures, shape_figures
from engine.theory.noise import NOISE_LABELS, noise_model
from engine.theory.noise_spec import NoiseSpec
from gui.document import Document
from gui.plots.plot import Plot
from gui.views.theory.page import FollowingPage

SHOWN_AT_FIRST = ("gaussian", "laplace", "polynomial")
PLOT_NAMES = ("Densities", "Efficiency curves", "Best ε/σ against p", "Best efficiency against p")


class ComparisonPage(FollowingPage):
    """The fit's own noise model is always among those shown."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.boxes = {name: QCheckBox(label) for name, label in NOISE_LABELS.items() if name != "formula"}
        self.plots = [Plot(name) for name in PLOT_NAMES]
        boxes, plots = QGridLayout(), QGridLayout()
        for index, (name, box) in enumerate(self.boxes.items()):
            box.setChecked(name in SHOWN_AT_FIRST)
            box.setAccessibleName(f"Show {box.text()} noise")
            box.setToolTip(f"Show {box.text()} noise beside the fit's")
            box.toggled.connect(self.refresh)
            boxes.addWidget(box, *divmod(index, 4))
        for index, plot in enumerate(self.plots):
            plots.addWidget(plot, *divmod(index, 2))
        plots.setRowStretch(0, 4)
        plots.setRowStretch(1, 3)
        column = QVBoxLayout(self)
        column.addLayout(boxes)
        column.addLayout(plots, 1)

    def prepare(self, tube: Tube) -> Callable[[], tuple[Figure, ...]]:
        specs = [*(NoiseSpec(name) for name, box in self.boxes.items() if box.isChecked()), tube.spec]

        def work() -> tuple[Figure, ...]:
            noises = {noise.label: noise for noise in map(noise_model, specs)}
            return *comparison_figures(list(noises.values()), tube.slack), *shape_figures(tube.slack)

        return work

    def present(self, prepared: tuple[Figure, ...]) -> None:
        for plot, figure in zip(self.plots, prepared, strict=True):
            plot.show_figure(figure)
