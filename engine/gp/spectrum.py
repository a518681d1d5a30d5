"""Ridge regression at every strength at once, from one eigendecomposition of a fixed kernel."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats

RELATIVE_RIDGES = np.logspace(-11, 2, 53)


@dataclass(frozen=True, eq=False)
class Ridge:
    """A ridge fit with a free intercept. `sigma` is for a row of weight 1.

    `residuals` are leave-one-out, with these expected `deviations`. `cost` is minus the log of the evidence.
    """

    strength: float
    sigma: float
    residuals: Floats
    deviations: Floats
    dual: Floats
    is_weakest: bool
    cost: float


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The eigenpairs of a kernel matrix whose rows are centred and then multiplied by `root_weights`."""

    values: Floats
    vectors: Floats
    root_weights: Floats

    @staticmethod
    def of_features(features: Floats, weights: Floats) -> Spectrum:
        """The spectrum of the linear kernel."""
        root_weights = np.sqrt(weights)
        centred = (features - weights @ features / weights.sum()) * root_weights[:, None]
        if centred.shape[1] >= len(centred):
            return Spectrum._of_centred(centred @ centred.T, root_weights)
        small = Spectrum._of_centred(centred.T @ centred, root_weights)
        return Spectrum(small.values, centred @ small.vectors / np.sqrt(small.values), root_weights)

    @staticmethod
    def of_matrix(matrix: Floats, weights: Floats) -> Spectrum:
        share, root_weights = weights / weights.sum(), np.sqrt(weights)
        means = matrix @ share
        centred = matrix - means - means[:, None] + means @ share
        return Spectrum._of_centred(centred * root_weights * root_weights[:, None], root_weights)

    @staticmethod
    def _of_centred(matrix: Floats, root_weights: Floats) -> Spectrum:
        values, vectors = np.linalg.eigh(matrix)
        kept = values > 1e-13 * max(values[-1], 0)
        return Spectrum(values[kept], vectors[:, kept], root_weights)

    def best_ridge(self, y: Floats) -> Ridge:
        """The fit at the strength with the greatest evidence."""
        weights = self.root_weights**2
        centred = (y - weights @ y / weights.sum()) * self.root_weights
        along = centred @ self.vectors
        across = centred - self.vectors @ along
        strengths = RELATIVE_RIDGES * (self.values[-1] if len(self.values) else 1.0)
        left = strengths[:, None] / (self.values + strengths[:, None])
        freedom = max(len(y) - 1, 1)
        variances = np.maximum((left @ along**2 + across @ across) / freedom, 1e-300)
        costs = (freedom * np.log(variances) - np.log(left).sum(axis=1)) / 2
        # Two rows are as likely under any strength, and the last term then picks the line through them.
        best = int(np.argmin(costs + 5e-4 * np.log(strengths)))

        residuals = across + self.vectors @ (left[best] * along)
        unexplained = np.maximum(1 - weights / weights.sum() - self.vectors**2 @ (1 - left[best]), 1e-14)
        return Ridge(
            float(strengths[best]),
            float(np.sqrt(variances[best])),
            residuals / unexplained / self.root_weights,
            np.sqrt(variances[best] / unexplained / weights),
            self.vectors @ (left[best] * along) * self.root_weights / strengths[best],
            best == 0,
            float(costs[best] + (np.log(weights.sum()) - np.log(weights).sum()) / 2),
        )
