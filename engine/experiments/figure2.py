"""The paper's Figure 2: the best ε against σ."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.experiments.error_grid import ErrorGrid
from svr_lab.engine.experiments.estimates import Estimate, bootstrap, lowest_point
from svr_lab.engine.experiments.outcome import Outcome, band_of, columns_of, facts_of, in_words
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.figures.figure import Axis, Figure, Layer, Line, Points, Stems
from svr_lab.engine.progress import Progress
from svr_lab.engine.theory.misprints import PRINTED_TAU

# The noise levels, as multiples of the setup's σ: 0.05 to 0.5 for the paper's 0.2.
LEVELS = np.arange(1, 11) / 4


def figure2(setup: Setup, runner: Runner[Outcome]) -> Outcome:
    grid, sigmas = ErrorGrid(setup, runner.progress), LEVELS * setup.recipe.sigma

    def trial(index: int, progress: Progress) -> Floats:
        return np.array([[grid.least_errors(sigma, (index, level), progress) for level, sigma in enumerate(sigmas)]])

    return runner.run(trial, setup.trials, lambda errors, seconds: _outcome(grid, sigmas, errors, seconds))


def _outcome(grid: ErrorGrid, sigmas: Floats, errors: Floats, seconds: float) -> Outcome:
    def best_epsilons(mean_errors: Floats) -> Floats:
        return lowest_point(grid.taus, mean_errors) * sigmas

    setup, l1, seed = grid.setup, errors[:, :, 0], grid.setup.recipe.seed
    best = bootstrap(l1, best_epsilons, seed)
    slope = bootstrap(l1, lambda mean: best_epsilons(mean) @ sigmas / (sigmas @ sigmas), seed)
    printed = f" (printed in the paper as {PRINTED_TAU})" if setup.has_papers_loss else ""
    return Outcome(
        setup,
        len(errors),
        seconds,
        (_figure(setup, sigmas, best, slope),),
        {"sigma": sigmas} | columns_of("best_epsilon", best) | {"theory_epsilon": setup.best_tau * sigmas},
        facts_of("slope", slope) | {"theory_slope": setup.best_tau, "fits": l1.size * len(grid.costs), "C": grid.costs},
        (
            f"The best ε grows with σ at a slope of {in_words(slope)}.",
            f"The theory gives {setup.best_tau:.4f}{printed}.",
            *grid.remarks(best.value / sigmas, errors[:, :, 2]),
        ),
    )


def _figure(setup: Setup, sigmas: Floats, best: Estimate, slope: Estimate) -> Figure:
    ends = np.array([0, 1.04 * sigmas[-1]])
    line = slope.mapped(lambda value: value * ends)
    layers: tuple[Layer, ...] = (
        *band_of(ends, line, "orange"),
        Line(ends, line.value, tone="orange", label=f"slope {float(slope.value):.3f}, 95% band"),
        Line(ends, setup.best_tau * ends, "dashed", tone="green", label=f"theory, {setup.best_tau:.4f}"),
        Stems(sigmas, best.low, best.high, tone="blue"),
        Points(sigmas, best.value, size=8, tone="blue", label="best ε, 95%"),
    )
    if setup.has_papers_loss:
        layers += (Line(ends, PRINTED_TAU * ends, "dotted", 1.5, tone="purple", label=f"paper, {PRINTED_TAU}"),)
    return Figure(Axis("σ"), Axis("ε with the least L¹ test error"), layers)
