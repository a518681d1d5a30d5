"""Cross-validated errors in closed form, quick enough to compare dozens of corrections of a spectrum."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.folds import Folds

# Of the Gaussian kernel, on columns whose variances add up to 1. So wide a kernel bends a line only gently.
GAMMA = 0.02
RIDGES = np.logspace(-7, 0, 11)
INTERCEPT = 10.0


class QuickErrors:
    """Root mean square errors of one target on one set of folds. `weights` are the rows' inverse variances."""

    def __init__(self, y: Floats, weights: Floats, folds: Folds) -> None:
        self._roots = np.sqrt(weights / weights.mean())
        self._y = (y - np.average(y, weights=weights)) * self._roots
        held = [rows for _, rows in folds.splits()]
        self._count = sum(map(len, held))
        # Folds are padded to one size with a row of zeros, so that all are solved at once.
        self._held = np.array([np.pad(rows, (0, max(map(len, held)) - len(rows)), constant_values=-1) for rows in held])

    def of_lines(self, z: Floats) -> Floats:
        """By least squares on the first column, the first two, and so on. One Cholesky factor serves them all."""
        z = np.column_stack([np.ones(len(z)), z]) * self._roots[:, None]
        held, y = self._by_fold(z), self._by_fold(self._y[:, None])
        grams = z.T @ z - held.mT @ held + 1e-6 * len(z) * np.eye(z.shape[1])
        moments = (z.T @ self._y)[:, None] - held.mT @ y
        whitened = np.linalg.solve(np.linalg.cholesky(grams), np.concatenate([moments, held.mT], axis=2))
        predicted = np.cumsum(whitened[:, :, :1] * whitened[:, :, 1:], axis=1)
        return np.sqrt(np.square(predicted - y.mT).sum(axis=(0, 2)) / self._count)[1:]

    def of_kernel(self, z: Floats) -> float:
        """By kernel ridge regression on standardised columns, at its best strength."""
        products = z @ z.T / z.shape[1]
        kernel = np.exp(-GAMMA * (products.diagonal()[:, None] + products.diagonal() - 2 * products)) + INTERCEPT
        values, vectors = np.linalg.eigh(kernel * np.outer(self._roots, self._roots))
        held, along, least = self._by_fold(vectors), self._y @ vectors, np.inf
        padding = np.eye(held.shape[1]) * (self._held < 0)[:, None]
        for ridge in RIDGES:
            scaled = held / (np.maximum(values, 0) + ridge)
            errors = np.linalg.solve(scaled @ held.mT + padding, scaled @ along[:, None])
            least = min(least, float(np.square(errors).sum()))
        return (least / self._count) ** 0.5

    def _by_fold(self, rows: Floats) -> Floats:
        return rows[self._held] * (self._held >= 0)[:, :, None]
