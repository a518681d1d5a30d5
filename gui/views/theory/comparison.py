"""Noise models overlaid, and the best τ across the polynomial family."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLayout, QVBoxLayout

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.tube import Tube
from svr_lab.engine.theory.figures import comparison_figures, shape_figures
from svr_lab.engine.theory.noise import NOISE_LABELS, noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.gui.document import Document
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.theory.page import FollowingPage
from svr_lab.gui.widgets.text import plain_label

SHOWN_AT_FIRST = ("gaussian", "laplace", "polynomial")
SHAPE_WORDS = (
    "Polynomial noise has the density exp(−|ξ/β|ᵖ). It is Laplace noise at p = 1 and Gaussian at p = 2, and tends to "
    "uniform noise as p grows. The flatter its top, the wider the best tube."
)


class _PairPage(FollowingPage):
    """Two plots side by side, under a header."""

    def __init__(self, document: Document, header: QLayout, names: tuple[str, str]) -> None:
        super().__init__(document)
        self.plots = [Plot(name) for name in names]
        row = QHBoxLayout()
        for plot in self.plots:
            row.addWidget(plot, 1)
        column = QVBoxLayout(self)
        column.addLayout(header)
        column.addLayout(row, 1)

    def present(self, prepared: tuple[Figure, Figure]) -> None:
        for plot, figure in zip(self.plots, prepared, strict=True):
            plot.show_figure(figure)


class ComparisonPage(_PairPage):
    """The fit's own noise model is always among those shown."""

    def __init__(self, document: Document) -> None:
        header = QHBoxLayout()
        super().__init__(document, header, ("Densities", "Efficiency curves"))
        self.boxes = {name: QCheckBox(label) for name, label in NOISE_LABELS.items() if name != "formula"}
        for name, box in self.boxes.items():
            box.setChecked(name in SHOWN_AT_FIRST)
            box.setAccessibleName(f"Show {box.text()} noise")
            box.setToolTip(f"Show {box.text()} noise beside the fit's")
            box.toggled.connect(self.refresh)
            header.addWidget(box)

    def prepare(self, tube: Tube) -> Callable[[], tuple[Figure, Figure]]:
        specs = [*(NoiseSpec(name) for name, box in self.boxes.items() if box.isChecked()), tube.spec]

        def work() -> tuple[Figure, Figure]:
            noises = {noise.label: noise for noise in map(noise_model, specs)}
            return comparison_figures(list(noises.values()), tube.slack)

        return work


class ShapePage(_PairPage):
    def __init__(self, document: Document) -> None:
        header = QHBoxLayout()
        header.addWidget(plain_label(SHAPE_WORDS, wrap=True, muted=True))
        super().__init__(document, header, ("Best ε/σ against p", "Best efficiency against p"))

    def prepare(self, tube: Tube) -> Callable[[], tuple[Figure, Figure]]:
        return partial(shape_figures, tube.slack)
