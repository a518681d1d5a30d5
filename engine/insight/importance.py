"""How much a fit leans on each input."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, root_mean_square, thin
from svr_lab.engine.figures.figure import Axis, Bars, Figure
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit

MOST_BARS = 15
# Terms of the kernel sums to spend on all the inputs together: about a second's work.
_BUDGET, _QUICK_BUDGET = 2e8, 1e7
_FEWEST_ROWS, _MOST_ROWS = 60, 2_000


@dataclass(frozen=True, eq=False)
class Importance:
    """An effect for each input, in the target's units."""

    effects: Floats

    def ranking(self) -> list[int]:
        """The inputs' indices, the most important first."""
        return np.argsort(-self.effects, kind="stable").tolist()


def leading_inputs(fit: Fit) -> list[int]:
    """The inputs most worth drawing along, first to last, from a quick look. Those of few values make poor axes."""
    if len(fit.samples.inputs) == 1:
        return [0]
    few = fit.samples.take(thin(len(fit.samples), 200))
    ranking = input_importance(fit, budget=_QUICK_BUDGET).ranking()
    return sorted(ranking, key=lambda i: fit.samples.inputs[i].kind == "category" or len(np.unique(few.known(i))) <= 2)


def input_importance(fit: Fit, seed: int = 0, progress: Progress | None = None, budget: float = _BUDGET) -> Importance:
    """How far the prediction moves when one input takes another row's value.

    Half the mean square of that move estimates the variance due to the input, its interactions included. The
    effect is the root of that, so for f = Σ aᵢxᵢ it is |aᵢ| times the standard deviation of xᵢ.
    """
    samples, model, progress = fit.samples, fit.model, progress or Progress()
    owners = np.array(model.plan.owners)
    used = np.unique(owners[[transform.gain != 0 for transform in model.plan.inputs]])
    cost_of_a_row = max(len(used), 1) * ((len(model.function.centres) + 1) * (1 + len(owners) / 30) + len(owners))
    pairs = int(np.clip(budget / cost_of_a_row, _FEWEST_ROWS, _MOST_ROWS))
    # A small table is gone through several times, with other partners each time.
    scaled = model.scaled(samples.x[np.resize(thin(len(samples), pairs, seed), pairs)])
    partners = np.random.default_rng(seed).permutation(scaled)

    def predict(rows: Floats) -> Floats:
        return model.in_units(model.function(rows))

    before, effects = predict(scaled), np.zeros(len(samples.inputs))
    for done, index in enumerate(used):
        progress.report(done / len(used), "Weighing the inputs")
        effects[index] = root_mean_square(predict(np.where(owners == index, partners, scaled)) - before) / np.sqrt(2)
    return Importance(effects)


def importance_figure(fit: Fit, importance: Importance) -> Figure:
    inputs = fit.samples.inputs
    shown = importance.ranking()[:MOST_BARS][::-1]
    bars = Bars(np.arange(len(shown), dtype=float), importance.effects[shown], 0.7, horizontal=True, tone="blue")
    title = "Input importance" + (f": the first {MOST_BARS} of {len(inputs):,}" if len(inputs) > MOST_BARS else "")
    names = Axis(categories=tuple(inputs[index].name for index in shown))
    return Figure(Axis(f"RMS effect on {fit.samples.target.label}"), names, (bars,), title)
