"""The covariance of the inputs, shrunk towards its diagonal, in a form that suits more inputs than rows."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints

SHRINKAGES = np.r_[np.logspace(-10, -1, 28), 0.2, 0.35, 0.5, 0.7, 1.0]
FOLDS = 3
# In log likelihood. Correlations that gain less than this on held-out rows are taken for chance.
LEAST_GAIN = 3.0
LEAST_SPREAD = 1e-4


@dataclass(frozen=True, eq=False)
class Covariance:
    """Of values divided by their `spreads`, it is axes · diag(variances) · axesᵀ + shrinkage · I."""

    spreads: Floats
    axes: Floats
    variances: Floats
    shrinkage: float

    def solve(self, rows: Floats) -> Floats:
        """Each row times the inverse."""
        rows = rows / self.spreads
        along = rows @ self.axes
        solved = (along / (self.variances + self.shrinkage)) @ self.axes.T
        if len(self.variances) < len(self.spreads):
            solved += (rows - along @ self.axes.T) / self.shrinkage
        return solved / self.spreads

    def distances(self, rows: Floats) -> Floats:
        """Squared Mahalanobis distances from zero."""
        return np.vecdot(rows, self.solve(rows))

    def precisions(self) -> Floats:
        """The diagonal of the inverse."""
        squares = np.square(self.axes)
        across = np.maximum(1 - squares.sum(axis=1), 0) / self.shrinkage
        return (squares @ (1 / (self.variances + self.shrinkage)) + across) / self.spreads**2

    def left_out_distances(self, rows: Floats) -> Floats:
        """For the rows that it was measured on, as if each had not been among them."""
        distances = self.distances(rows)
        return distances / np.maximum(1 - (1 - self.shrinkage) * distances / len(rows), 1 / len(rows))

    def slopes(self, given: Ints) -> Floats:
        """The regression of every column on the given ones, with a row for each of those."""
        rows = (self.axes[given] * self.variances) @ self.axes.T
        rows[np.arange(len(given)), given] += self.shrinkage
        return np.linalg.solve(rows[:, given], rows) * self.spreads / self.spreads[given, None]


def shrunk_covariance(rows: Floats) -> Covariance:
    """Of centred rows, with the shrinkage under which held-out rows are likeliest."""
    spreads = np.maximum(np.sqrt(np.square(rows).mean(axis=0)), LEAST_SPREAD)
    rows, width = rows / spreads, rows.shape[1]
    # Copies of a row would vouch for each other.
    distinct = rows[np.unique(rows @ np.random.default_rng(0).normal(size=width), return_index=True)[1]]
    if width < 2 or len(distinct) < 2 * FOLDS:
        return Covariance(spreads, np.zeros((width, 0)), np.zeros(0), 1.0)
    folds, deviances = np.arange(len(distinct)) % FOLDS, np.zeros(len(SHRINKAGES))
    for fold in range(FOLDS):
        (axes, variances), held_out = _principal_axes(distinct[folds != fold]), distinct[folds == fold]
        along = np.square(held_out @ axes).sum(axis=0)
        across = max(float(np.square(held_out).sum() - along.sum()), 0)
        shrunk = np.outer(1 - SHRINKAGES, variances) + SHRINKAGES[:, None]
        log_determinants = np.log(shrunk).sum(axis=1) + (width - len(variances)) * np.log(SHRINKAGES)
        deviances += (along / shrunk).sum(axis=1) + across / SHRINKAGES + len(held_out) * log_determinants
    deviances[-1] -= 2 * LEAST_GAIN
    shrinkage, (axes, variances) = float(SHRINKAGES[deviances.argmin()]), _principal_axes(rows)
    return Covariance(spreads, axes, variances * (1 - shrinkage), shrinkage)


def _principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    _, sizes, axes = np.linalg.svd(rows, full_matrices=False)
    return axes.T, sizes**2 / len(rows)
