"""One trial of the paper's experiment: fit a grid of ε and C, and measure each fit against the true function."""

import math
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.data.synthetic import defined_values, draw, true_function
from engine.experiments.setup import Setup
from engine.progress import Progress
from engine.solvers.problem import DualProblem

COSTS = np.geomspace(0.1, 1000, 13)
TEST_POINTS = 500
MOST_ROWS = 2_000
MOST_TRIALS = 10_000
# With 2-norm slack every support vector is free, so the general solvers overtake the sweep on more rows.
_MOST_SWEPT_ROWS = {1: MOST_ROWS, 2: 500}
_TOLERANCE = 1e-4  # as a share of σ


class ErrorGrid:
    """`taus` run in steps of 0.1 to 1.5, or further if the theory's best τ would lie near the end."""

    def __init__(self, setup: Setup) -> None:
        setup.check(MOST_ROWS, MOST_TRIALS)
        function = true_function(setup.recipe)
        self.setup, self.kernel = setup, setup.full_kernel()
        self.taus = np.arange(max(15, math.ceil(10 * setup.best_tau) + 5) + 1) / 10
        if function.inputs == 1:
            self.test_x = np.linspace(*function.span, TEST_POINTS)[:, None]
        else:
            self.test_x = function.draw_inputs(np.random.default_rng(setup.recipe.seed), TEST_POINTS)
        self.test_y = defined_values(function, self.test_x)
        # Imported here, so that listing the experiments loads no compiled code.
        from engine.experiments import sweep

        sweep.warm_up()
        self._sweep = sweep.sweep

    def least_errors(self, sigma: float, trial: tuple[int, ...], progress: Progress) -> Floats:
        """Three rows over ε: the least L¹ error of any C, the least L² error, and the C that gave the former."""
        x, y = draw(replace(self.setup.recipe, sigma=sigma), trial)
        solutions = self.fit(x, y, sigma, progress).reshape(-1, len(y) + 1)
        misses = solutions[:, :-1] @ self.kernel.matrix(x, self.test_x)
        misses += solutions[:, -1:]
        misses -= self.test_y
        l2 = np.einsum("ij,ij->i", misses, misses).reshape(-1, len(COSTS)) / TEST_POINTS
        l1 = np.abs(misses, out=misses).mean(1).reshape(-1, len(COSTS))
        return np.stack([l1.min(1), l2.min(1), COSTS[l1.argmin(1)]])

    def fit(self, x: Floats, y: Floats, sigma: float, progress: Progress) -> Floats:
        """For each ε and C, the values of β followed by b."""
        slack, epsilons, tol = self.setup.slack, self.taus * sigma, _TOLERANCE * sigma
        if len(y) <= _MOST_SWEPT_ROWS[slack]:
            solutions = self._sweep(self.kernel.matrix(x, x), y, epsilons, COSTS, slack, tol, progress.stop_flag)
        else:
            solutions = np.full((len(epsilons), len(COSTS), len(y) + 1), np.nan)
        progress.check()
        if np.isnan(solutions[..., -1]).any():
            self._solve_the_rest(solutions, x, y, epsilons, progress)
        return solutions

    def _solve_the_rest(self, solutions: Floats, x: Floats, y: Floats, epsilons: Floats, progress: Progress) -> None:
        from engine.solvers.solve import Workspace

        workspace, ones, start = Workspace(self.kernel, x), np.ones(len(y)), None
        for column, row in np.argwhere(np.isnan(solutions[..., -1].T)):
            cost = COSTS[column]
            bound, diagonal = (cost, 0.0) if self.setup.slack == 1 else (np.inf, 0.5 / cost)
            problem = DualProblem(self.kernel, x, y, epsilons[row] * ones, bound * ones, diagonal * ones)
            found = workspace.solve(problem, start=start, progress=progress)
            solutions[row, column], start = np.append(found.beta, found.function.offset), found.beta


def remark_on_costs(best_costs: Floats) -> tuple[str, ...]:
    """A warning if the grid of C seems too short for this setup."""
    share = float(np.mean(best_costs == COSTS[-1]))
    return (f"The best C was the largest tried, {COSTS[-1]:g}, in {share:.0%} of cases.",) if share > 0.5 else ()
