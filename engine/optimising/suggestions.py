"""Next experiments by the upper confidence bound of the Gaussian process that matches the fit.

The best row and then each suggestion is taken as run, which lowers the doubt around it and sends the next elsewhere.
"""

import numpy as np

from svr_lab.engine.arrays import Floats, root_mean_square, thin
from svr_lab.engine.noise.heteroscedastic import far_apart
from svr_lab.engine.optimising.region import Region
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.loss import matching_ridge
from svr_lab.engine.validation.result import Result

MOST_ROWS, MOST_CENTRES, MOST_CANDIDATES = 5_000, 400, 3_000
# Standard deviations of doubt that count as promise.
OPTIMISM = 2.0
# The fit may have missed a bump of this width, as a share of the inputs' ranges, and at least this scaled height.
MISFIT_WIDTH, LEAST_MISFIT = 0.25, 0.1
LEAST_NOISE = 1e-3
# As a share of an input's allowed range: suggestions differ by this in at least one input, while any can.
APART = 0.1


class _Doubt:
    """The prior covariance of the scaled target: the fit's own kernel, its intercept, and what it may have missed."""

    def __init__(self, result: Result, region: Region) -> None:
        self._model, self._domain = result.fit.model, region.domain
        plan, validation = self._model.plan, result.validation
        sigma = plan.noise.sigma / plan.target.step
        self.noise = max(sigma, LEAST_NOISE) ** 2
        self._size = sigma**2 / ridge if (ridge := matching_ridge(plan)) > 0 and sigma > 0 else 1.0
        missed = validation.rmse if validation else root_mean_square(result.fit.residuals)
        self._misfit = max((missed / plan.target.step) ** 2 - self.noise, LEAST_MISFIT**2)

    def placed(self, x: Floats) -> Floats:
        domain = self._domain
        shares = (domain.filled(x) - domain.low) / np.where(domain.high > domain.low, domain.high - domain.low, 1)
        levels = (x[:, [index]] == codes for index, codes in domain.levels.items())
        return np.column_stack([shares[:, ~domain.is_category], *levels]) / (MISFIT_WIDTH * x.shape[1] ** 0.5)

    def between(self, x: Floats, other: Floats) -> Floats:
        one, two = self.placed(x), self.placed(other)
        squares = np.square(one).sum(axis=1)[:, None] + np.square(two).sum(axis=1) - 2 * one @ two.T
        distances = np.sqrt(3 * np.maximum(squares, 0))
        own = self._model.plan.kernel.matrix(self._model.scaled(x), self._model.scaled(other))
        return self._size * own + 1 + self._misfit * (1 + distances) * np.exp(-distances)

    def at(self, x: Floats) -> Floats:
        return self._size * self._model.plan.kernel.diagonal(self._model.scaled(x)) + 1 + self._misfit


def suggested(result: Result, region: Region, candidates: Floats, costs: Floats, progress: Progress) -> Floats:
    """From allowed rows, of which the first is the best, and their costs on the scaled target.

    There are fewer than asked for if the rows run out.
    """
    some = np.union1d(thin(len(candidates), MOST_CANDIDATES), [0])
    candidates, costs, doubt = candidates[some], costs[some], _Doubt(result, region)
    samples = result.fit.samples
    fitted = samples.x[thin(len(samples), MOST_ROWS)]
    chosen, nearest = far_apart(doubt.placed(fitted), MOST_CENTRES)
    counts = np.maximum(np.bincount(nearest, minlength=len(chosen)), 1) * len(samples) / len(fitted)
    values, vectors = np.linalg.eigh(doubt.between(fitted[chosen], fitted[chosen]) + np.diag(doubt.noise / counts))
    known = doubt.between(candidates, fitted[chosen]) @ (vectors / np.sqrt(np.maximum(values, 1e-12 * values[-1])))
    variances = np.maximum(doubt.at(candidates) - np.square(known).sum(axis=1), 0)

    widths = np.where(region.domain.is_category, 1e-9, np.ptp(candidates, axis=0))
    shares, apart = candidates / np.where(widths > 0, widths, 1), np.full(len(candidates), np.inf)
    picked: list[int] = []
    while len(picked) <= region.goal.suggestions and apart.max() > 0:
        progress.check()
        promise = OPTIMISM * np.sqrt(variances) - costs
        best = int(np.where(apart >= min(APART, apart.max() / 2), promise, -np.inf).argmax()) if picked else 0
        picked.append(best)
        shared = doubt.between(candidates, candidates[[best]])[:, 0] - known @ known[best]
        known = np.column_stack([known, shared / np.sqrt(variances[best] + doubt.noise)])
        variances = np.maximum(variances - known[:, -1] ** 2, 0)
        apart = np.minimum(apart, np.abs(shares - shares[best]).max(axis=1))
    return candidates[picked[1:]]
