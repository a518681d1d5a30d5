"""One trial of the paper's experiment: fit a grid of ε and C, and measure each fit against the true function."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import defined_values, draw, true_function
from svr_lab.engine.errors import Refusal
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.problem import DualProblem
from svr_lab.engine.solvers.solve import Workspace

USUAL_COSTS = np.geomspace(0.1, 1000, 13)
TEST_POINTS = 500
MOST_ROWS = 2_000
MOST_TRIALS = 10_000
# With 2-norm slack every support vector is free, so the general solvers overtake the sweep on more rows.
_MOST_SWEPT_ROWS = {1: MOST_ROWS, 2: 500}
# Violations allowed, as shares of σ: in the sweep, and for the fits that it leaves.
_TOLERANCE, _LOOSEST_TOLERANCE = 1e-4, 1e-2


class ErrorGrid:
    """`taus` run in steps of 0.1 to 1.5, or further if the theory's best τ would lie near the end."""

    def __init__(self, setup: Setup, progress: Progress) -> None:
        setup.check(MOST_ROWS, MOST_TRIALS)
        function = true_function(setup.recipe)
        self.setup, self.kernel, self.costs = setup, setup.full_kernel(), USUAL_COSTS
        self.taus = np.arange(max(15, math.ceil(10 * setup.best_tau) + 5) + 1) / 10
        if function.inputs == 1:
            self.test_x = np.linspace(*function.span, TEST_POINTS)[:, None]
        else:
            self.test_x = function.draw_inputs(np.random.default_rng(setup.recipe.seed), TEST_POINTS)
        self.test_y = defined_values(function, self.test_x)
        self._raise_costs_if_needed(progress)

    def least_errors(self, sigma: float, trial: tuple[int, ...], progress: Progress) -> Floats:
        """Three rows over ε: the least L¹ error of any C, the least L² error, and the C that gave the former."""
        l1, l2 = self._errors(replace(self.setup.recipe, sigma=sigma), trial, progress)
        return np.stack([l1.min(1), l2.min(1), self.costs[l1.argmin(1)]])

    def remarks(self, best_taus: Floats, best_costs: Floats) -> list[str]:
        """Warnings for results that lie at the end of the grid."""
        remarks = []
        if np.isclose(best_taus, self.taus[-1]).mean() > 0.5:
            remarks.append("The error still falls at the largest ε tried, so the best one may be larger.")
        if np.mean(best_costs == self.costs[-1]) > 0.5:
            remarks.append(f"The best C was mostly the largest tried, {self.costs[-1]:g}.")
        return remarks

    def _raise_costs_if_needed(self, progress: Progress) -> None:
        """A smoother kernel or a taller function needs a larger C. A pilot trial, the same for all seeds, shows it."""
        for _ in range(2):
            l1 = self._errors(replace(self.setup.recipe, seed=0), (), progress)[0].mean(0)
            if l1[-1] > 0.97 * l1[-4] or l1.argmin() < len(l1) - 2:
                return
            self.costs = 100 * self.costs

    def _errors(self, recipe: Recipe, trial: tuple[int, ...], progress: Progress) -> tuple[Floats, Floats]:
        """The mean absolute and mean squared test error for each ε and C."""
        x, y = draw(recipe, trial)
        solutions = self._fit(x, y, recipe.sigma, progress).reshape(-1, len(y) + 1)
        misses = solutions[:, :-1] @ self.kernel.matrix(x, self.test_x)
        misses += solutions[:, -1:]
        misses -= self.test_y
        l2 = np.einsum("ij,ij->i", misses, misses) / TEST_POINTS
        l1 = np.abs(misses, out=misses).mean(1)
        return l1.reshape(len(self.taus), -1), l2.reshape(len(self.taus), -1)

    def _fit(self, x: Floats, y: Floats, sigma: float, progress: Progress) -> Floats:
        """For each ε and C, the values of β followed by b."""
        # Imported here, so that listing the experiments loads no compiled code.
        from svr_lab.engine.experiments.sweep import sweep

        slack = self.setup.slack
        if len(y) <= _MOST_SWEPT_ROWS[slack]:
            with np.errstate(all="ignore"):  # overflow fails the check, which then explains it
                gram = np.ascontiguousarray(self.kernel.matrix(x, x))
            solutions = sweep(gram, y, self.taus * sigma, self.costs, slack, _TOLERANCE * sigma, progress.stop_flag)
        else:
            solutions = np.full((len(self.taus), len(self.costs), len(y) + 1), np.nan)
        progress.check()
        if np.isnan(solutions[..., -1]).any():
            self._solve_the_rest(solutions, x, y, sigma, progress)
        return solutions

    def _solve_the_rest(self, solutions: Floats, x: Floats, y: Floats, sigma: float, progress: Progress) -> None:
        workspace, ones, start = Workspace(self.kernel, x), np.ones(len(y)), None
        for column, row in np.argwhere(np.isnan(solutions[..., -1].T)):
            cost = self.costs[column]
            bound, diagonal = (cost, 0.0) if self.setup.slack == 1 else (np.inf, 0.5 / cost)
            problem = DualProblem(self.kernel, x, y, self.taus[row] * sigma * ones, bound * ones, diagonal * ones)
            try:
                found = workspace.solve(problem, tol=_LOOSEST_TOLERANCE * sigma, start=start, progress=progress)
            except Refusal:
                raise Refusal(
                    f"The fit at C = {cost:g} can't be solved to a small share of σ; "
                    "try a lower degree, a smaller γ or more noise."
                ) from None
            solutions[row, column], start = np.append(found.beta, found.function.offset), found.beta
