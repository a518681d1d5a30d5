"""The cross-validated error as settings change: along ε, and over C and the kernel's width."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, thin
from svr_lab.engine.data.folds import split
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.findings import specimens_of
from svr_lab.engine.insight.residual_checks import find_suspects
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.refits import cross_validated_error
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.efficiency import fit_optimum
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.tuning.automatic import adjusted_plan
from svr_lab.engine.tuning.given import with_settings
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count

EPSILON_ROWS = 600
MAP_ROWS = 400
# One error of this many σ would drown the differences between settings.
_WILD = 20
_EPSILON_STEPS = 13
# Powers of ten about the fit's own values.
_COST_STEPS = np.linspace(-2, 2, 9)
_GAMMA_STEPS = np.linspace(-2, 2, 9)


@dataclass(frozen=True, eq=False)
class EpsilonSweep:
    """`errors` are RMSEs, NaN where none is known yet. `basis` says which rows and folds they come from.

    For lopsided noise there is no `theory`.
    """

    target: Heading
    epsilons: Floats
    errors: Floats
    current: float
    theory: float | None
    basis: str


@dataclass(frozen=True, eq=False)
class SettingsMap:
    """`errors[i, j]` is the RMSE at `gammas[i]` and `costs[j]`. A kernel without a γ has one row, and `gammas` None.

    `current` is the fit's own error on the same folds. The fit is the middle cell, unless it is `reshaped`:
    it has scales, warps or a direction that fixing C and γ takes away.
    """

    target: Heading
    settings: Settings
    costs: Floats
    gammas: Floats | None
    errors: Floats
    current: float
    reshaped: bool
    basis: str

    def cell_at(self, cost: float, width: float) -> tuple[int, int]:
        return 0 if self.gammas is None else _nearest(width_of(self.gammas), width), _nearest(self.costs, cost)

    def settings_of(self, row: int, column: int) -> Settings:
        gamma = None if self.gammas is None else float(self.gammas[row])
        return replace(self.settings, C=float(self.costs[column]), gamma=gamma)

    def best(self) -> tuple[int, int]:
        row, column = np.unravel_index(np.nanargmin(self.errors), self.errors.shape)
        return int(row), int(column)


def width_of(gammas: Floats) -> Floats:
    """The length ℓ in exp(−d²/2ℓ²), on the scaled inputs."""
    return 1 / np.sqrt(2 * gammas)


def sweep_epsilon(
    result: Result, progress: Progress | None = None, on_step: Callable[[EpsilonSweep], None] | None = None
) -> EpsilonSweep:
    """The error of the fit's plan from ε = 0 to well past the theory's choice, with all else kept."""
    plan, progress = result.fit.model.plan, progress or Progress()
    judge = _Judge(result, EPSILON_ROWS, 5, progress)
    sigma = plan.noise.sigma
    theory = None if plan.noise.lopsided else fit_optimum(noise_model(plan.noise.spec), plan.slack).tau * sigma
    reach = max(2 * sigma, 1.2 * plan.epsilon, 1e-4 * float(np.ptp(judge.samples.y))) or 1.0
    epsilons = np.linspace(0, reach, _EPSILON_STEPS)
    sweep = EpsilonSweep(
        result.fit.samples.target, epsilons, np.full(len(epsilons), np.nan), plan.epsilon, theory, judge.basis
    )
    for step, epsilon in enumerate(epsilons.tolist()):
        progress.report(step / len(epsilons), "Trying values of ε")
        errors = sweep.errors.copy()
        errors[step] = judge.error(replace(plan, epsilon=epsilon, nu=None))
        sweep = replace(sweep, errors=errors)
        if on_step:
            on_step(sweep)
    return sweep


def map_settings(
    result: Result, progress: Progress | None = None, on_step: Callable[[SettingsMap], None] | None = None
) -> SettingsMap:
    """The error on a grid about the fit's C and γ. Each cell is the plan that fixing those two would give."""
    own, progress = result.fit.model.plan, progress or Progress()
    judge = _Judge(result, MAP_ROWS, 3, progress)
    gamma = own.kernel.setting_values.get("gamma")
    has_gamma = gamma is not None
    # A sum of kernels, or a line under a warp, can't be asked for by name.
    name = own.kernel.name if has_gamma else result.settings.kernel
    fixed = replace(result.settings, kernel=name, slack=own.slack, C=own.C, gamma=gamma)
    plan = adjusted_plan(result.fit, fixed)
    costs = own.C * 10**_COST_STEPS
    gammas = (gamma or 1.0) * 10 ** (_GAMMA_STEPS if has_gamma else np.zeros(1))
    reshaped = not _scales_alike(own, plan) or own.monotone != plan.monotone
    errors = np.full((len(gammas), len(costs)), np.nan)
    found = SettingsMap(
        result.fit.samples.target,
        fixed,
        costs,
        gammas if has_gamma else None,
        errors,
        judge.error(own),
        reshaped,
        judge.basis,
    )
    # Large C is slow to solve, so it comes last.
    for column, cost in enumerate(costs.tolist()):
        errors = errors.copy()
        for row, value in enumerate(gammas.tolist()):
            progress.report((column + row / len(gammas)) / len(costs), "Trying values of C and γ")
            kernel = with_settings(plan.kernel.terms[0], Settings(gamma=value)) if has_gamma else plan.kernel
            errors[row, column] = judge.error(replace(plan, C=cost, kernel=kernel))
        found = replace(found, errors=errors)
        if on_step:
            on_step(found)
    return found


class _Judge:
    """Scores plans on the same folds of the same few rows."""

    def __init__(self, result: Result, most_rows: int, folds: int, progress: Progress) -> None:
        samples, seed = replace(result.fit.samples, specimens=specimens_of(result)), result.settings.seed
        suspects = find_suspects(result)
        wild = np.isin(samples.rows, suspects.rows[np.abs(suspects.scores) > _WILD])
        wild |= np.isin(samples.rows, result.fit.model.plan.set_aside)
        tame = np.flatnonzero(~wild)
        self.samples = samples.take(tame[thin(len(tame), most_rows, seed)])
        self._folds = split(self.samples, folds, seed)
        self._progress = progress.silent()
        share = f"{len(self.samples):,} of the " if len(self.samples) < len(samples) else ""
        without = f", without {count(int(wild.sum()), 'wild one')}" if wild.any() else ""
        self.basis = f"{self._folds.description} of {share}{count(len(samples), 'row')}{without}"

    def error(self, plan: Plan) -> float:
        """NaN where no checked solution was found."""
        try:
            return cross_validated_error(self.samples, replace(plan, solver="auto"), self._folds, self._progress)
        except Refusal:
            return np.nan


def _scales_alike(first: Plan, second: Plan) -> bool:
    pairs = zip((first.target, *first.inputs), (second.target, *second.inputs), strict=True)
    return all(
        (one.knee, one.width) == (other.knee, other.width) and np.isclose(one.gain, other.gain, 0.02, 0)
        for one, other in pairs
    )


def _nearest(grid: Floats, value: float) -> int:
    return int(np.abs(np.log(grid / value)).argmin())
