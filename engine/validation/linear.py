"""The straight line that a fit is measured against: ridge regression at the strength with the greatest evidence."""

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, group_means, ranks
from svr_lab.engine.data.folds import Folds
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.preparing.imputation import gap_preparation
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.encoding import encode, one_hot
from svr_lab.engine.svr.transform import standardising

RELATIVE_RIDGES = np.logspace(-11, 2, 53)
# A category with so many times the features of all other inputs together is absorbed, and not spelt out in columns.
ABSORBED_FROM = 8


def held_out_linear(samples: Samples, folds: Folds, progress: Progress) -> Floats:
    predicted, has_gaps = np.full(len(samples), np.nan), np.isnan(samples.x).any()
    weights = np.ones(len(samples)) if samples.weights is None else samples.weights
    y = samples.y / (size := float(np.abs(samples.y).max()) or 1.0)
    for train, test in folds.splits():
        progress.check()
        complete = gap_preparation(samples.take(train)).samples(samples) if has_gaps else samples
        absorbed = _absorbed_input(complete)
        features = [feature for feature in one_hot(complete.inputs) if feature.input != absorbed]
        z = encode(features, complete.x, standardising(encode(features, complete.x[train])))
        z -= np.average(z[train], axis=0, weights=weights[train])
        mean, roots = np.average(y[train], weights=weights[train]), np.sqrt(weights[train])
        if absorbed is None:
            predicted[test] = mean + z[test] @ _ridge(z[train] * roots[:, None], (y[train] - mean) * roots)
        else:
            predicted[test] = mean + _with_levels(z, y - mean, weights, ranks(complete.x[:, absorbed]), train)[test]
    return predicted * size


def _absorbed_input(samples: Samples) -> int | None:
    widths = [len(heading.levels) or 1 for heading in samples.inputs]
    return int(np.argmax(widths)) if max(widths) >= ABSORBED_FROM * (sum(widths) - max(widths) + 2) else None


def _ridge(z: Floats, y: Floats) -> Floats:
    """The slopes, for centred rows. One eigendecomposition serves every strength."""
    wide = z.shape[1] >= len(z)
    values, vectors = np.linalg.eigh(z @ z.T if wide else z.T @ z)
    kept = values > 1e-13 * max(values[-1], 0)
    values, vectors = values[kept], vectors[:, kept] if wide else z @ vectors[:, kept] / np.sqrt(values[kept])
    along = y @ vectors
    across = y - vectors @ along
    strengths = RELATIVE_RIDGES * (values[-1] if len(values) else 1.0)
    left = strengths[:, None] / (values + strengths[:, None])
    best = _likeliest(strengths, left @ along**2 + across @ across, -np.log(left).sum(axis=1), len(y))
    return vectors @ (along / (values + strengths[best])) @ z


def _with_levels(z: Floats, y: Floats, weights: Floats, codes: Ints, train: Ints) -> Floats:
    """Every row's prediction by the same regression, with a standardised feature for each level beside z.

    No two of those share a row, so they can be eliminated from the normal equations one by one.
    """
    rows, seen, own = np.column_stack([np.ones(len(z)), z, y]), np.unique(codes[train]), ranks(codes[train])
    totals, shares = np.bincount(own, weights[train]), np.bincount(own) / len(own)
    means, variances = group_means(own, rows[train], weights[train]), shares * (1 - shares) + (len(seen) == 1)
    apart = (rows[train] - means[own]) * np.sqrt(weights[train, None])
    within = apart.T @ apart
    scatter = within + means.T * totals @ means
    strengths = RELATIVE_RIDGES * max(np.linalg.eigvalsh(scatter[:-1, :-1])[-1], (totals / variances).max())

    # For each strength: the share of a level's mean that its effect leaves, and the equations for the other slopes.
    left = 1 / (1 + totals / variances / strengths[:, None])
    ridges = strengths[:, None, None] * np.diag(np.r_[0, np.ones(z.shape[1]), 0])
    grams = np.array([within + means.T * (totals * each) @ means for each in left]) + ridges
    slopes = np.linalg.solve(grams[:, :-1, :-1], grams[:, :-1, -1:])[:, :, 0]
    logs = np.linalg.slogdet(grams[:, :-1, :-1])[1] - z.shape[1] * np.log(strengths) - np.log(left).sum(axis=1)
    best = _likeliest(strengths, grams[:, -1, -1] - np.vecdot(slopes, grams[:, -1, :-1]), logs, len(train))
    effects = np.zeros(codes.max() + 1)
    effects[seen] = (1 - left[best]) * (means[:, -1] - means[:, :-1] @ slopes[best])
    return rows[:, :-1] @ slopes[best] + effects[codes]


def _likeliest(strengths: Floats, squares: Floats, log_determinants: Floats, rows: int) -> int:
    freedom = max(rows - 1, 1)
    costs = (freedom * np.log(np.maximum(squares / freedom, 1e-300)) + log_determinants) / 2
    # Two rows are as likely under any strength, and the last term then picks the line through them.
    return int(np.argmin(costs + 5e-4 * np.log(strengths)))
