"""The straight line that a fit is measured against: ridge regression at the strength with the greatest evidence."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.folds import Folds
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.preparing.imputation import gap_preparation
from svr_lab.engine.svr.encoding import encode, one_hot
from svr_lab.engine.svr.transform import standardising

RELATIVE_RIDGES = np.logspace(-11, 2, 53)


def held_out_linear(samples: Samples, folds: Folds) -> Floats:
    predicted, has_gaps = np.full(len(samples), np.nan), np.isnan(samples.x).any()
    weights = np.ones(len(samples)) if samples.weights is None else samples.weights
    y = samples.y / (size := float(np.abs(samples.y).max()) or 1.0)
    for train, test in folds.splits():
        complete = gap_preparation(samples.take(train)).samples(samples) if has_gaps else samples
        features = one_hot(complete.inputs)
        z = encode(features, complete.x, standardising(encode(features, complete.x[train])))
        z -= np.average(z[train], axis=0, weights=weights[train])
        mean, roots = np.average(y[train], weights=weights[train]), np.sqrt(weights[train])
        predicted[test] = mean + z[test] @ best_ridge(z[train] * roots[:, None], (y[train] - mean) * roots)[0]
    return predicted * size


def best_ridge(z: Floats, y: Floats) -> tuple[Floats, float]:
    """The slopes and the strength, for centred rows. One eigendecomposition serves every strength."""
    wide = z.shape[1] >= len(z)
    values, vectors = np.linalg.eigh(z @ z.T if wide else z.T @ z)
    kept = values > 1e-13 * max(values[-1], 0)
    values, vectors = values[kept], vectors[:, kept] if wide else z @ vectors[:, kept] / np.sqrt(values[kept])
    along = y @ vectors
    across = y - vectors @ along
    strengths = RELATIVE_RIDGES * (values[-1] if len(values) else 1.0)
    left, freedom = strengths[:, None] / (values + strengths[:, None]), max(len(y) - 1, 1)
    variances = np.maximum((left @ along**2 + across @ across) / freedom, 1e-300)
    costs = (freedom * np.log(variances) - np.log(left).sum(axis=1)) / 2
    # Two rows are as likely under any strength, and the last term then picks the line through them.
    strength = float(strengths[np.argmin(costs + 5e-4 * np.log(strengths))])
    return vectors @ (along / (values + strength)) @ z, strength
