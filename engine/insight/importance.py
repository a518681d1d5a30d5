"""How much a fit leans on each input."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.figures.figure import Axis, Bars, Figure
from engine.progress import Progress
from engine.selection.folds import thin
from engine.svr.encoding import features
from engine.svr.fit import Fit

MOST_BARS = 15
# Terms of the kernel sums to spend on all the inputs together: about a second's work.
_BUDGET = 2e8
_FEWEST_ROWS, _MOST_ROWS = 60, 2_000


@dataclass(frozen=True, eq=False)
class Importance:
    """For each input, the RMS change of the prediction, in the target's units, that is due to that input."""

    effects: Floats
    pairs: int

    def ranking(self) -> list[int]:
        """The inputs' indices, the most important first."""
        return np.argsort(-self.effects, kind="stable").tolist()


def input_importance(fit: Fit, seed: int = 0, progress: Progress | None = None) -> Importance:
    """Swap one input for its value in another row, and see how far the prediction moves.

    Half the mean square of that move is Jansen's estimate of the input's total Sobol effect, so for f = Σ aᵢxᵢ
    the effect is |aᵢ| times the standard deviation of xᵢ. The measured y plays no part, so overfitting can't
    flatter it as it would a loss of accuracy on the fitted rows.
    """
    samples, model, progress = fit.samples, fit.model, progress or Progress()
    sources = zip(features(samples.inputs), model.plan.inputs, strict=True)
    used = sorted({index for (index, _), transform in sources if transform.gain})
    cost_of_a_row = max(len(used), 1) * (len(model.function.centres) + 1) * (1 + len(model.plan.inputs) / 30)
    pairs = int(np.clip(_BUDGET / cost_of_a_row, _FEWEST_ROWS, _MOST_ROWS))
    # A small table is gone through several times, with other partners each time.
    x = samples.x[np.resize(thin(len(samples), pairs, seed), pairs)]
    partners = np.random.default_rng(seed).permutation(x)
    before, effects = model.predict(x), np.zeros(len(samples.inputs))
    for done, index in enumerate(used):
        progress.report(done / len(used), "Weighing the inputs")
        swapped = x.copy()
        swapped[:, index] = partners[:, index]
        effects[index] = np.sqrt(np.mean((model.predict(swapped) - before) ** 2) / 2)
    return Importance(effects, pairs)


def importance_figure(fit: Fit, importance: Importance) -> Figure:
    inputs = fit.samples.inputs
    shown = importance.ranking()[:MOST_BARS][::-1]
    bars = Bars(np.arange(len(shown), dtype=float), importance.effects[shown], 0.7, horizontal=True, tone="blue")
    title = "Input importance" + (f": the first {MOST_BARS} of {len(inputs):,}" if len(inputs) > MOST_BARS else "")
    names = Axis(categories=tuple(inputs[index].name for index in shown))
    return Figure(Axis(f"RMS effect on {fit.samples.target.label}"), names, (bars,), title)
