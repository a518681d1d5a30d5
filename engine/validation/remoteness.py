"""How much less is known of the function far from the fitted rows than among them.

This is the predictive deviation of the Gaussian process that matches the fit, as a multiple of a high one among the
fitted rows. Being a ratio, it needs only the kernel and the ridge.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, thin
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.noise.heteroscedastic import far_apart
from svr_lab.engine.noise.wild_values import LARGEST_SHARE, wild_inputs
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.loss import matching_ridge
from svr_lab.engine.svr.model import Model

MOST_CENTRES = 300
MOST_ROWS = 5000
# The conformal scores already allow for the doubt at this share of the fitted rows.
ORDINARY_SHARE = 0.95
# As a share of k(x, x). Below it, rounding would swamp the variances.
LEAST_RIDGE = 1e-10
PIECE = 4000

_known: WeakKeyDictionary[Fit, Remoteness] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Remoteness:
    """`level` is added to the kernel for the intercept. `low` and `high` bound the scaled inputs and fitted values.

    `ordinary` is the variance of a new measurement, noise included, that the factor 1 stands for. The centres are all
    of one level, since they are too few to cover a category. `counts` has the rows at each level, by its feature.
    """

    kernel: Kernel
    centres: Floats
    whitening: Floats
    level: float
    ridge: float
    ordinary: float
    low: Floats
    high: Floats
    counts: dict[int, Ints]

    @staticmethod
    def of(fit: Fit) -> Remoteness:
        if fit not in _known:
            _known[fit] = _measure(fit)
        return _known[fit]

    def __call__(self, scaled: Floats) -> Floats:
        """The factor for each row, which is 1 among the fitted rows."""
        variances = self.variances(_in_one_level(scaled, self.counts)) + self.level_variances(scaled)
        return np.sqrt(np.maximum((variances + self.ridge) / self.ordinary, 1))

    def level_variances(self, scaled: Floats) -> Floats:
        """What the rows at each row's levels leave of the variance of those levels' effects."""
        variances = np.zeros(len(scaled))
        for place, counts in self.counts.items():
            variances += self.variances_by_level(place)[np.minimum(scaled[:, place].astype(int), len(counts) - 1)]
        return variances

    def variances_by_level(self, place: int) -> Floats:
        """The last is for a new level, whose code is −1 and whose count is 0."""
        row = self.centres[:1]
        other = row + (np.arange(row.shape[1]) == place)
        prior = max(float(self.kernel.diagonal(row)[0] - self.kernel.matrix(row, other)[0, 0]), 0)
        return prior / (1 + self.counts[place] * prior / self.ridge)

    def variances(self, scaled: Floats) -> Floats:
        """What the centres leave of the function's variance."""
        variances = self.kernel.diagonal(scaled) + self.level
        for first in range(0, len(scaled), PIECE):
            piece = slice(first, first + PIECE)
            explained = self.whitening @ (_matrix(self.kernel, self.centres, scaled[piece]) + self.level)
            variances[piece] -= np.einsum("ij,ij->j", explained, explained)
        return variances


def has_wild_input(model: Model, x: Floats) -> Bools:
    """For each raw row, whether the kernel sees a number in it that is far from those of all the others."""
    numbers = [feature.kind == "value" for feature in model.plan.features]
    wild = wild_inputs(model.scaled(x)[:, numbers]).any(axis=1)
    return wild & (wild.mean() <= LARGEST_SHARE)


def _measure(fit: Fit) -> Remoteness:
    """A tall table is stood in for by rows that cover it, each weighted by the number of rows nearest to it."""
    samples, kernel = fit.samples, fit.model.plan.kernel
    every, some = fit.model.scaled(samples.x), thin(len(samples), MOST_ROWS)
    some = some[~has_wild_input(fit.model, samples.x[some])]
    codes = [place for place, feature in enumerate(fit.model.plan.features) if feature.kind == "code"]
    levels = {place: np.append(np.bincount(every[every[:, place] >= 0, place].astype(int)), 0) for place in codes}
    scaled = _in_one_level(every[some], levels)
    chosen, nearest = far_apart(scaled, MOST_CENTRES)
    centres, counts = scaled[chosen], np.bincount(nearest) * len(samples) / len(scaled)
    matrix = _matrix(kernel, centres, centres)
    level = float(matrix.diagonal().max()) or 1.0
    weight = 1.0 if samples.weights is None else float(np.median(samples.weights))
    ridge = max(matching_ridge(fit.model.plan) / weight, LEAST_RIDGE * level)
    ridges = np.maximum(ridge / counts, LEAST_RIDGE * level)
    whitening = np.linalg.inv(np.linalg.cholesky(matrix + level + np.diag(ridges)))
    targets = fit.model.plan.target.forward(fit.fitted)
    low, high = np.r_[every.min(axis=0), targets.min()], np.r_[every.max(axis=0), targets.max()]
    found = Remoteness(kernel, centres, whitening, level, ridge, 1.0, low, high, levels)

    # A row that is a centre is judged without itself.
    variances = found.variances(scaled)
    without_centre = np.maximum(1 / (whitening**2).sum(axis=0) - ridges, LEAST_RIDGE * level)
    variances[chosen] = 1 / (1 / without_centre + (counts - 1) / ridge)
    variances += found.level_variances(every[some])
    return replace(found, ordinary=max(float(np.quantile(variances, ORDINARY_SHARE)), 0) + ridge)


def _in_one_level(scaled: Floats, codes: Collection[int]) -> Floats:
    return scaled * ~np.isin(np.arange(scaled.shape[1]), list(codes)) if codes else scaled


def _matrix(kernel: Kernel, centres: Floats, rows: Floats) -> Floats:
    from svr_lab.engine.solvers.evaluation import padded_matrix

    return padded_matrix(kernel, centres, np.ascontiguousarray(rows), Progress())[:, : len(rows)]
