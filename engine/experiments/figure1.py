"""The paper's Figure 1: the asymptotic efficiency beside the test errors against ε, at one σ."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.experiments.error_grid import ErrorGrid
from svr_lab.engine.experiments.estimates import Estimate, bootstrap, lowest_point, mean_of, smoothed
from svr_lab.engine.experiments.outcome import Outcome, band_of, columns_of, facts_of, in_words
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.figures.figure import Axis, Figure, Layer, Line, Points, Rule
from svr_lab.engine.theory.figures import merit_axis, merit_curve
from svr_lab.engine.theory.misprints import PRINTED_BEST_EPSILON, PRINTED_TAU
from svr_lab.engine.wording import number


def figure1(setup: Setup, runner: Runner[Outcome]) -> Outcome:
    grid = ErrorGrid(setup, runner.progress)
    return runner.run(
        lambda trial, progress: grid.least_errors(setup.recipe.sigma, (trial,), progress)[None],
        setup.trials,
        lambda errors, seconds: _outcome(grid, errors, seconds),
    )


def _outcome(grid: ErrorGrid, errors: Floats, seconds: float) -> Outcome:
    setup, taus = grid.setup, grid.taus
    sigma, seed = setup.recipe.sigma, setup.recipe.seed
    epsilons, theory = taus * sigma, setup.best_tau * sigma
    l1, l2 = mean_of(errors[:, 0]), mean_of(errors[:, 1])
    best, best_l2 = (bootstrap(errors[:, norm], lambda mean: lowest_point(epsilons, mean), seed) for norm in (0, 1))
    fits = len(errors) * len(taus) * len(grid.costs)
    printed = f", and the paper reports {PRINTED_BEST_EPSILON}" if setup.is_papers else ""
    return Outcome(
        setup,
        len(errors),
        seconds,
        (
            _efficiency_figure(setup),
            _error_figure(setup, epsilons, l1, best, "L¹ test error"),
            _error_figure(setup, epsilons, l2, best_l2, "L² test error"),
        ),
        {"epsilon": epsilons} | columns_of("l1", l1) | columns_of("l2", l2),
        facts_of("best_epsilon", best)
        | facts_of("best_epsilon_l2", best_l2)
        | {"theory_epsilon": theory, "fits": fits, "C": grid.costs},
        (
            f"The L¹ error is least at ε = {in_words(best)}.",
            f"The theory gives {number(theory)}{printed}.",
            f"The theory's ε errs by {_excess(epsilons, l1, theory):.1%} more than the best.",
            *grid.remarks(best.value / sigma, errors[:, 2]),
        ),
    )


def _excess(epsilons: Floats, error: Estimate, at: float) -> float:
    """The minimum is flat, so this says more of how well a rule does than the distance to the best ε."""
    fine, curve = smoothed(epsilons, error.value)
    return float(np.interp(at, fine, curve) / curve.min() - 1)


def _efficiency_figure(setup: Setup) -> Figure:
    curve, best = merit_curve(setup.noise, setup.slack)
    layers: tuple[Layer, ...] = (curve, replace(best, label=f"best, {setup.best_tau:.4f}"))
    if setup.has_papers_loss:
        layers += (Rule(PRINTED_TAU, dash="dotted", tone="purple", label=f"paper, {PRINTED_TAU}"),)
    return Figure(Axis("ε/σ"), merit_axis(setup.noise, setup.slack), layers)


def _error_figure(setup: Setup, epsilons: Floats, error: Estimate, best: Estimate, label: str) -> Figure:
    fine, curve = smoothed(epsilons, error.value)
    lowest = np.array([curve.min()])
    layers: tuple[Layer, ...] = (
        *band_of(epsilons, error, "blue"),
        Line(fine, curve, tone="blue"),
        Points(epsilons, error.value, size=5, tone="blue", label="mean, 95% band"),
        Rule(setup.best_tau * setup.recipe.sigma, tone="green", label="theory"),
        Line(np.array([best.low, best.high]), lowest.repeat(2), width=3, tone="orange"),
        Points(np.array([best.value]), lowest, "diamond", 11, tone="orange", label="best ε, 95%"),
    )
    if setup.is_papers:
        layers += (Rule(PRINTED_BEST_EPSILON, dash="dotted", tone="purple", label=f"paper, {PRINTED_BEST_EPSILON}"),)
    return Figure(Axis("ε"), Axis(label), layers)
