"""One prediction as the effects of its inputs, for the Explore and Predict tabs."""

from functools import partial

from svr_lab.engine.arrays import Floats
from svr_lab.engine.insight.contributions import contribution_figure
from svr_lab.engine.svr.fit import Fit
from svr_lab.gui.jobs import Lane
from svr_lab.gui.plots.plot import Plot

# The lines of text that the title, the axis and its label take.
LINES_AROUND, MOST_BARS = 5, 15


class EffectsPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Effects of the inputs")
        self.setToolTip("What each input adds to the average prediction. The bars add up to this row's prediction")
        self._explaining = Lane(self)

    def explain(self, fit: Fit | None, row: Floats | None) -> None:
        """The last figure stays until the next is ready."""
        if fit is None or row is None:
            self._explaining.cancel()
            self.show_figure(None)
            return
        bars = min(max(int((self.height() / self.fontMetrics().height() - LINES_AROUND) / 1.15), 3), MOST_BARS)
        self._explaining.submit(partial(contribution_figure, fit, row, most=bars), self.show_figure, interrupt=False)
