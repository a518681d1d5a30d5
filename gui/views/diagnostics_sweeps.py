"""The error along ε, and over C and the width. A click on either sets the fit's settings."""

from svr_lab.engine.insight.sweep_figures import epsilon_caption, epsilon_figure, map_caption, map_figure
from svr_lab.engine.insight.sweeps import EpsilonSweep, SettingsMap, map_settings, sweep_epsilon
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.plots.canvas import Pointer
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.views.pane import PatientPane, Work
from svr_lab.gui.widgets.text import button


class EpsilonPane(PatientPane):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = Plot("Error along ε")
        self.plot.setToolTip("Click to use that ε")
        self.plot.clicked.connect(self._use_clicked)
        self.body.addWidget(self.plot)

    def work(self, result: Result) -> Work:
        return lambda job: sweep_epsilon(result, job, job.share)

    def present(self, sweep: EpsilonSweep | None) -> None:
        self.plot.show_figure(epsilon_figure(sweep) if sweep else None)
        if sweep:
            self.caption.setText(f"{epsilon_caption(sweep)} Click to use an ε.")

    def _use_clicked(self, pointer: Pointer) -> None:
        self.document.change_settings(epsilon=float(f"{max(pointer.x, 0):.3g}"))


class MapPane(PatientPane):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.found: SettingsMap | None = None
        self.plot = Plot("Error over C and width")
        self.plot.setToolTip("Click to use those settings")
        self.plot.clicked.connect(self._use_clicked)
        self.use_least = button(
            "Use least", "Use the settings with the least error, if they beat this fit", self._use_least
        )
        self.body.addWidget(self.plot)
        self.footer.addWidget(self.use_least)

    def work(self, result: Result) -> Work:
        return lambda job: map_settings(result, job, job.share)

    def present(self, found: SettingsMap | None) -> None:
        self.found = found
        self.plot.show_figure(map_figure(found) if found else None)
        self.use_least.setEnabled(found is not None and bool((found.errors < found.current).any()))
        if found:
            self.caption.setText(f"{map_caption(found)} Click to use a cell's settings.")

    def _use_clicked(self, pointer: Pointer) -> None:
        if self.found and pointer.x > 0:
            self._use(self.found, self.found.cell_at(pointer.x, pointer.y))

    def _use_least(self) -> None:
        if self.found:
            self._use(self.found, self.found.best())

    def _use(self, found: SettingsMap, cell: tuple[int, int]) -> None:
        self.document.set_settings(found.settings_of(*cell), "Use settings from the map")
