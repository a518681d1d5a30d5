"""A Gaussian process with a length for each input: Matérn 5/2 and white noise, at the greatest likelihood.

scikit-learn's holds a matrix for each length's gradient, which is too slow and too large on wide tables.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

ITERATIONS = 60
LENGTHS, SIGNAL, NOISE = np.log([(1e-2, 1e4), (1e-3, 1e4), (1e-6, 10)])


def predictions(x, y, new, owners):
    """Features with the same number in `owners` share a length. They should be of about unit size."""
    centre, spread, inputs = y.mean(), y.std(), owners.max() + 1
    y = (y - centre) / spread
    start = np.log([*[1.5 * np.sqrt(inputs)] * inputs, 1, 0.2])
    bounds = [*[LENGTHS] * inputs, SIGNAL, NOISE]
    logs = minimize(cost, start, (x, y, owners), "L-BFGS-B", True, bounds=bounds, options={"maxiter": ITERATIONS}).x
    lengths, (signal, noise) = np.exp(logs[owners]), np.exp(logs[-2:])
    covariance = signal * _matern(x / lengths, x / lengths)[0] + noise * np.eye(len(y))
    return centre + spread * signal * _matern(new / lengths, x / lengths)[0] @ cho_solve(cho_factor(covariance), y)


def cost(logs, x, y, owners):
    """The negative log likelihood and its gradient, by the logs of the lengths, the signal and the noise."""
    scaled, (signal, noise) = x / np.exp(logs[owners]), np.exp(logs[-2:])
    correlation, slope = _matern(scaled, scaled)
    factor = cho_factor(signal * correlation + noise * np.eye(len(y)), lower=True, check_finite=False)
    weights = cho_solve(factor, y, check_finite=False)
    lower = np.tril(lapack.dpotri(factor[0], lower=True)[0])
    # Twice the cost's derivative by each entry of the covariance.
    pull = lower + np.tril(lower, -1).T - np.outer(weights, weights)
    pairs = pull * slope
    by_feature = signal * (pairs.sum(axis=1) @ scaled**2 - np.sum(scaled * (pairs @ scaled), axis=0))
    gradient = [*np.bincount(owners, by_feature), signal * np.vdot(pull, correlation) / 2, noise * np.trace(pull) / 2]
    return y @ weights / 2 + np.log(np.diag(factor[0])).sum() + len(y) * np.log(2 * np.pi) / 2, np.array(gradient)


def _matern(a, b):
    """The correlations, and what multiplies a feature's squared difference in their derivative by its log length."""
    # The cap keeps far pairs from becoming subnormal numbers, which are slow.
    distance = np.minimum(np.sqrt(5) * cdist(a, b), 100)
    decay = np.exp(-distance)
    return (1 + distance + distance**2 / 3) * decay, 5 / 3 * (1 + distance) * decay
