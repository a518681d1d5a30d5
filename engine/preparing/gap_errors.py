"""The error that filled cells add to a prediction."""

from functools import cache
from statistics import NormalDist

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.filling import MOST_CELLS_AT_A_TIME, Filling
from svr_lab.engine.svr.model import Model

DRAWS = 32
# How far, as a logarithm, the real error variance of filling is expected to lie from the model's own.
FACTOR_DOUBT = 0.5
# No squared error counts for more than so many typical ones.
LARGEST_SQUARE = 16.0


def gap_variances(model: Model, x: Floats) -> Floats:
    """For each raw row, the mean square by which the scaled prediction moves as its empty numbers are drawn."""
    plan, variances = model.plan, np.zeros(len(x))
    preparation = plan.preparation
    if (filling := preparation.filling) is None:
        return variances
    gappy = np.flatnonzero(np.isnan(x[:, filling.columns]).any(axis=1))
    deviates = deviates_for(filling)
    step = MOST_CELLS_AT_A_TIME // (len(deviates) * len(plan.features) + filling.loadings.shape[1] ** 2) + 1
    for first in range(0, len(gappy), step):
        raw = x[rows := gappy[first : first + step]]
        copies = filling.drawn(preparation.coded(raw), deviates).reshape(-1, x.shape[1])
        complete = preparation.completed(copies, np.tile(raw, (len(deviates), 1)))
        values = model.function(encode(plan.features, complete, plan.inputs)).reshape(len(deviates), -1)
        variances[rows] = np.square(values[1:] - values[0]).mean(axis=0)
    return variances


def deviates_for(filling: Filling) -> Floats:
    return _deviates(sum(filling.loadings.shape))


@cache
def _deviates(width: int) -> Floats:
    """A row of zeros, then a Latin hypercube of normal quantiles whose columns are about uncorrelated."""
    rng, half = np.random.default_rng(0), DRAWS // 2
    bases = [np.linalg.qr(rng.standard_normal((half, half)))[0] for _ in range(width // half + 1)]
    directions = np.hstack(bases)[:, :width]
    quantiles = np.array([NormalDist().inv_cdf((rank + 0.5) / DRAWS) for rank in range(DRAWS)])
    ranks = np.vstack([directions, -directions]).argsort(axis=0).argsort(axis=0)
    return np.vstack([np.zeros(width), (quantiles / quantiles.std())[ranks]])


def split_errors(errors: Floats, variances: Floats) -> tuple[float, float]:
    """The likeliest s² and k, for held-out errors whose variances are s² + k · `variances`."""
    size = float(np.abs(errors).max()) or 1.0
    squares, variances = np.square(errors / size), variances / size**2
    if not (variances.any() and squares.any()):
        return float(squares.mean()) * size**2, 1.0
    ratios = np.logspace(-4, 6, 121) / variances.mean()
    widths = 1 + ratios[:, None] * variances
    scores = squares / widths
    own = np.minimum(scores, LARGEST_SQUARE * scores.mean(axis=1, keepdims=True)).mean(axis=1)
    costs = len(errors) * np.log(own) + np.log(widths).sum(axis=1) + np.square(np.log(ratios * own) / FACTOR_DOUBT)
    best = int(costs.argmin())
    return float(own[best]) * size**2, float(ratios[best] * own[best])
