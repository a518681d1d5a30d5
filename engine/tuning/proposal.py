"""A candidate for the kernel and its scaling, and how two candidates are compared.

A candidate is judged as a ridge fit, which is the SVR with 2-norm slack and no tube, because the leave-one-out
errors of that fit have a closed form.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning.study import Study

# Errors beyond this quantile count in proportion rather than squared, so that a few rows can't decide.
SQUARED_SHARE = 0.98
# An outlier's variance is multiplied by this. It then has no pull, but still has a residual.
SET_ASIDE = 1e12
# Shares of the target's spread below which σ counts as nothing: always, and where the ridge can go no lower.
EXACT = 1e-6
EXACT_AT_LEAST_RIDGE = 1e-3
GAUSSIAN_KURTOSIS = 3
LOUDEST_VOTE = 5.0


@dataclass(frozen=True, eq=False)
class Proposal(ABC):
    """All on the scaled target. Row i has noise of variance `sigma`² × `variances[i]`.

    `residuals` are leave-one-out, with these expected `deviations`. `tuned` counts the parameters fitted to them.
    `cost` is minus the log of the evidence.
    """

    study: Study
    target: Transform
    variances: Floats
    ridge: float
    sigma: float
    residuals: Floats
    deviations: Floats
    tuned: float
    at_least_ridge: bool
    cost: float

    @abstractmethod
    def kernel_and_inputs(self) -> tuple[Kernel, tuple[Transform, ...]]: ...

    @abstractmethod
    def reweighted(self, variances: Floats, progress: Progress) -> Proposal:
        """Tuned again for other noise variances, with the inputs' transforms unchanged."""

    def for_ridge(self, ridge: float, progress: Progress) -> Proposal:
        """With the width that suits a ridge which the user's C imposes, where there is a width to choose."""
        return self

    @cached_property
    def errors(self) -> Floats:
        """The leave-one-out errors in the target's own units."""
        y = self.study.samples.y
        if self.target.knee is None:
            return self.residuals / self.target.gain
        return y - self.target.backward(np.clip(self.target.forward(y) - self.residuals, -20, 20))

    def advantage(self, other: Proposal, squared_share: float = SQUARED_SHARE) -> float:
        """The log-likelihood by which it predicts left-out rows better, less one for each extra tuned parameter."""
        losses = self._losses(other, squared_share)
        return losses.shape[1] * _log_ratio(losses) - (self.tuned - other.tuned)

    def advantage_on_a_long_tail(self, other: Proposal) -> float:
        """The same where a few rows hold most of the error. Only they count, so the likelihood has a vote too."""
        losses = self._losses(other, SQUARED_SHARE)
        shares = losses.sum(axis=0) / losses.sum()
        rows = min(len(shares), GAUSSIAN_KURTOSIS / float(shares @ shares))
        vote = float(np.clip((self._likelihood() - other._likelihood()) / 4, -LOUDEST_VOTE, LOUDEST_VOTE))
        return rows * _log_ratio(losses) + vote - (self.tuned - other.tuned)

    def _losses(self, other: Proposal, squared_share: float) -> Floats:
        """Each one's loss on each left-out row."""
        sizes = np.abs([self.errors, other.errors]) * self.study.target.gain / np.sqrt(self.study.variances)
        place = int(squared_share * (sizes.shape[1] - 1))
        capped = np.minimum(sizes, np.partition(sizes.max(axis=0), place)[place])
        return capped * (2 * sizes - capped) + 1e-300

    def _likelihood(self) -> float:
        """The log-density of the left-out targets in their own units, but for a constant."""
        target, y = self.target, self.study.samples.y
        slopes = target.gain / (1.0 if target.knee is None else np.hypot(target.knee, y - target.origin))
        return float(np.sum(np.log(slopes / self.deviations) - (self.residuals / self.deviations) ** 2 / 2))

    @cached_property
    def is_exact(self) -> bool:
        """Whether the noise is too small for the arithmetic to measure."""
        spread = float(self.target.forward(self.study.samples.y).std())
        # With more inputs than rows, even noise can be fitted exactly, but it can't be predicted.
        predicted = np.median(np.abs(self.residuals)) < 0.02 * spread
        return bool(predicted and self.sigma <= spread * (EXACT_AT_LEAST_RIDGE if self.at_least_ridge else EXACT))

    @property
    def noise_share(self) -> float:
        """The share of a typical left-out error's variance that is noise, and not doubt about the function."""
        return float(np.mean(self.sigma**2 * self.variances / self.deviations**2))

    @property
    def has_outliers(self) -> bool:
        return bool(len(self.study.wild_targets) or (self.variances > SET_ASIDE / 1e4 * self.study.variances).any())


def _log_ratio(losses: Floats) -> float:
    """The log-likelihood for each row by which the first losses are the smaller."""
    own, other = losses.sum(axis=1)
    return (math.log(other) - math.log(own)) / 2
