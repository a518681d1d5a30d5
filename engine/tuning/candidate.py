"""A candidate for the kernel, its scaling and the noise.

It is judged as a ridge fit, which is the SVR with 2-norm slack and no tube, because the likelihood and the
leave-one-out errors of that fit have closed forms.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.gp.evidence import Evidence
from svr_lab.engine.gp.hyperparameters import NOISE_FLOOR, RIDGE, SHARPNESS, SPECIMEN, Hyperparameters, power_of
from svr_lab.engine.gp.optimiser import LEAST_RIDGE, climb
from svr_lab.engine.gp.rows import Rows
from svr_lab.engine.kernels.additive import Levels
from svr_lab.engine.kernels.category import Category
from svr_lab.engine.kernels.kernel import Kernel, Term
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.study import Study

SUM = "a sum of terms"
# Rows whose codes are this far apart count as a unit of distance apart, so that a block holds few levels.
LEVELS_IN_A_LENGTH = 20


@dataclass(frozen=True, eq=False)
class Candidate:
    """`inputs` and `target` give the likelihood its rows, and its own warps come after them.

    `name` says what kind of function it is, and `odds` is the log of the prior odds on that.
    """

    study: Study
    name: str
    inputs: tuple[Transform, ...]
    target: Transform
    evidence: Evidence
    odds: float = 0.0

    @property
    def hyperparameters(self) -> Hyperparameters:
        return self.evidence.hyperparameters

    @property
    def rows(self) -> Rows:
        return self.evidence.rows

    def climbed(
        self, start: Hyperparameters, progress: Progress, steps: int, rows: Rows | None = None, **changes: Any
    ) -> Candidate:
        return replace(self, evidence=climb(start, rows or self.rows, progress, steps), **changes)

    def refitted(self, progress: Progress, **changes: Any) -> Candidate:
        """Tuned again, with these changes to its rows."""
        return self.climbed(self.hyperparameters, progress, 6, replace(self.rows, **changes))

    def self_weighted(self, progress: Progress) -> Candidate:
        """With noise that grows with its own curve. By the readings themselves, any high one would pass for noisy."""
        signal = np.abs(self.study.samples.y * self.target.gain - self.evidence.residuals)
        rows, start = replace(self.rows, signal=signal), self.hyperparameters
        return self.climbed(start if NOISE_FLOOR in start.groups else growing(start, rows), progress, 8, rows)

    def regrouped(self, size: int, progress: Progress, steps: int) -> Candidate:
        """In blocks of this size, cut by the distances that have been learned."""
        if len(self.rows.blocks) == 1:
            return self
        found = self.climbed(self.hyperparameters, progress, steps, in_blocks(self.hyperparameters, self.rows, size))
        return found if math.isfinite(found.evidence.cost) else self

    def at_ridge(self, ridge: float, progress: Progress) -> Candidate:
        """With the width that suits a ridge which the user's C imposes."""
        others = {role for role, _ in self.hyperparameters.groups} - {SHARPNESS}
        start = self.hyperparameters.holding(*others).moved(RIDGE, math.log(ridge * self._amplitude), free=False)
        found = self.climbed(start, progress, 8)
        return found if math.isfinite(found.evidence.cost) else self

    @cached_property
    def _kernel(self) -> Kernel:
        return self.hyperparameters.tuned_kernel(len(self.study.used))

    @property
    def _is_lone(self) -> bool:
        return isinstance(self._kernel, Term) and not self._kernel.columns

    @cached_property
    def _amplitude(self) -> float:
        """The solvers expect k(x, x) to be about 1."""
        if self._is_lone:
            return self._kernel.terms[0].amplitude
        return float(self._kernel.diagonal(self.hyperparameters.warped(self.rows.columns)[0].T[:50]).mean())

    @property
    def target_size(self) -> float:
        """The log of the target's variance, in the units of the kernel's amplitudes."""
        return math.log(float(self.rows.y[~self.rows.aside].var() or 1.0) / self.evidence.signal_variance)

    @property
    def ridge(self) -> float:
        """For a reading, under the kernel of `kernel_and_inputs`."""
        return self.hyperparameters.size(RIDGE) / self._amplitude

    @property
    def specimen_ratio(self) -> float:
        """The variance between specimens over that between readings."""
        return self.hyperparameters.size(SPECIMEN)

    def kernel_and_inputs(self) -> tuple[Kernel, tuple[Transform, ...]]:
        """A lone term leaves its scales to the inputs' transforms, so that it is the textbook kernel."""
        used, inputs = self.study.used, list(self.inputs)
        kernel = self._kernel
        shaped = self.hyperparameters.transforms(self.rows.columns, [inputs[feature] for feature in used])
        if isinstance(kernel, Term) and self._is_lone:
            gains = [scale ** (1 / power_of(kernel)) for scale in kernel.scales] or [1.0] * len(used)
            shaped = [replace(each, gain=each.gain * gain) for each, gain in zip(shaped, gains, strict=True)]
            kernel = given.with_settings(replace(kernel, scales=(), amplitude=1.0), self.study.settings)
        else:
            kernel = given.with_first_settings(kernel.moved_to(used) * (1 / self._amplitude), self.study.settings)
        for feature, transform in zip(used, shaped, strict=True):
            inputs[feature] = transform
        return kernel, tuple(inputs)

    @cached_property
    def errors(self) -> Floats:
        """With each specimen left out in turn, in the target's own units."""
        y, residuals = self.study.samples.y, self.evidence.leave_specimen_out
        if self.target.knee is None:
            return residuals / self.target.gain
        return y - self.target.backward(np.clip(self.target.forward(y) - residuals, -20, 20))

    @cached_property
    def log_evidence(self) -> float:
        """For the target in its own units. A row that is set aside could have lain anywhere in twice its range."""
        y, count = self.study.samples.y, int(self.rows.aside.sum())
        jacobian = self._log_slope * (len(y) - count - len(self.rows.blocks))
        outliers = count and thresholds.OUTLIER_ODDS + count * (math.log(2 * np.ptp(y)) + math.log(len(y) / count))
        return self.evidence.log_evidence + jacobian - outliers + self.odds + self.plausibility

    @property
    def plausibility(self) -> float:
        """A few levels can't tell a bend from noise, but standards are made to show far more signal than noise."""
        if not self.study.is_standard_curve:
            return 0.0
        kept, evidence = ~self.rows.aside, self.evidence
        noise = evidence.sigma * math.sqrt((1 + self.specimen_ratio) * float(evidence.variances[kept].mean()))
        excess = math.log(noise / (float(self.rows.y[kept].std()) or 1.0) / thresholds.USUAL_NOISE)
        return -min(max(thresholds.NOISE_ODDS * excess, 0.0), thresholds.MOST_NOISE_ODDS)

    @property
    def typical_noise(self) -> float:
        """The geometric mean of a new specimen's standard deviation over the rows, in the target's units."""
        return self.evidence.sigma * math.sqrt(1 + self.specimen_ratio) / math.exp(self._log_slope)

    @cached_property
    def _log_slope(self) -> float:
        target, y = self.target, self.study.samples.y[~self.rows.aside]
        stretches = 0.0 if target.knee is None else float(np.log(np.hypot(target.knee, y - target.origin)).mean())
        return math.log(target.gain) - stretches

    def standard_residuals(self, variances: Floats | None = None) -> Floats:
        """Each row's leave-one-out residual, in units of what would be expected of it with these noise variances."""
        evidence = self.evidence
        (residuals, expected), noise = evidence.leave_one_out, evidence.sigma**2
        # Beside the vast variance of a row that is set aside, what the others leave unknown is lost in rounding.
        from_others = np.maximum(expected - noise * evidence.variances, 0)
        from_others[self.rows.aside] = np.median(from_others[~self.rows.aside])
        return residuals / np.sqrt(noise * (evidence.variances if variances is None else variances) + from_others)

    @cached_property
    def is_exact(self) -> bool:
        """Whether the noise is too small for the arithmetic to measure."""
        spread, at_floor = float(self.rows.y.std()), self.hyperparameters.size(RIDGE) < 3 * LEAST_RIDGE
        # With more inputs than rows, even noise can be fitted exactly, but it can't be predicted.
        predicted = np.median(np.abs(self.evidence.leave_specimen_out)) < 0.02 * spread
        largest = self.evidence.sigma * math.sqrt(1 + self.specimen_ratio)
        return len(self.study) == 2 or bool(
            predicted and largest <= spread * (thresholds.EXACT_AT_LEAST_RIDGE if at_floor else thresholds.EXACT)
        )

    @property
    def noise_share(self) -> float:
        """The share of a typical left-out error's variance that is noise, and not doubt about the function."""
        evidence, kept = self.evidence, ~self.rows.aside
        return float(np.mean((evidence.sigma**2 * evidence.variances / evidence.leave_one_out[1])[kept]))

    @property
    def has_outliers(self) -> bool:
        return bool(len(self.study.wild_targets) or self.rows.aside.any())


def with_noise(
    kernel: Kernel | Hyperparameters, study: Study, ridge: float = thresholds.FIRST_RIDGE
) -> Hyperparameters:
    """The hyperparameters that every candidate has."""
    mean, spread = thresholds.RIDGE_PRIOR
    if len(study) == 2:  # any ridge is as likely, and the fit should pass through both
        mean, ridge = math.log(LEAST_RIDGE), LEAST_RIDGE
    own = kernel if isinstance(kernel, Hyperparameters) else Hyperparameters(kernel)
    start = Hyperparameters(own.kernel).opened(RIDGE, math.log(ridge), spread, mean)
    start = replace(start, groups={**start.groups, **own.groups})
    shares = study.has_repeats and not given.is_textbook(study.settings)
    return start.opened(SPECIMEN, *thresholds.SPECIMEN_PRIOR) if shares else start


def growing(start: Hyperparameters, rows: Rows) -> Hyperparameters:
    """With noise that grows with the signal of these rows, if they have one."""
    if rows.signal is None:
        return start
    lowest = max(float(np.quantile(rows.signal, 0.1)), 1e-6 * float(rows.signal.max()))
    return start.opened(NOISE_FLOOR, math.log(lowest), thresholds.NOISE_FLOOR_SPREAD)


def in_blocks(hyperparameters: Hyperparameters, rows: Rows, size: int) -> Rows:
    """By the distances that the kernel's first term sees, and by the levels of its categories."""
    (term, *others), z = hyperparameters.kernel.terms, hyperparameters.warped(rows.columns)[0]
    labels = sorted({place for each in (term, *others) if isinstance(each, Levels) for place in each.columns})
    weights = hyperparameters.weights(0, term, len(z)) ** (1 / power_of(term)) * (
        not isinstance(term, Levels | Category)
    )
    return rows.in_blocks(np.vstack([z[term.indices(len(z))] * weights[:, None], z[labels] / LEVELS_IN_A_LENGTH]), size)
