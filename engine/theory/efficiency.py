"""How well the ε-insensitive loss estimates a location, as a function of τ = ε/σ.

The estimate has asymptotic variance G/Q² per sample, and efficiency e = Q²/(G I). All values are for σ = 1.

    slack    G                     Q
    1-norm   P(|ξ| > τ)            2 φ(τ)
    2-norm   4 E[(|ξ| − τ)₊²]      2 P(|ξ| > τ)
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from svr_lab.engine.arrays import Floats
from svr_lab.engine.theory.noise_model import NoiseModel

# A fit keeps at least this share of its rows as support vectors.
LEAST_NU = 0.1


@dataclass(frozen=True)
class Analysis:
    """Everything at one τ. `variance` is relative to the mean's, and `nu` is the share outside the tube."""

    tau: float
    fisher: float | None
    G: float
    Q: float
    variance: float
    efficiency: float | None
    nu: float


def gradient_variance(noise: NoiseModel, tau: ArrayLike, slack: int = 1) -> Floats:
    """G, the variance of the loss's slope."""
    return noise.tail(tau) if slack == 1 else 4 * noise.squared_excess(tau)


def curvature(noise: NoiseModel, tau: ArrayLike, slack: int = 1) -> Floats:
    """Q, the mean of the loss's second derivative."""
    return 2 * (noise.density(tau) if slack == 1 else noise.tail(tau))


def variance(noise: NoiseModel, tau: ArrayLike, slack: int = 1) -> Floats:
    """G/Q²: infinite where no noise reaches the tube's edge, so that nothing holds the estimate in place."""
    g, q_squared = gradient_variance(noise, tau, slack), curvature(noise, tau, slack) ** 2
    on_edge = np.equal(tau, noise.reach) & noise.ends_abruptly
    with np.errstate(all="ignore"):
        return np.where(on_edge, 0.0, np.where((g > 0) & (q_squared > 0), g / q_squared, np.inf))


def efficiency(noise: NoiseModel, tau: ArrayLike, slack: int = 1) -> Floats | None:
    return None if noise.fisher is None else 1 / (noise.fisher * variance(noise, tau, slack))


def analyse(noise: NoiseModel, tau: float, slack: int = 1) -> Analysis:
    found = efficiency(noise, tau, slack)
    return Analysis(
        tau,
        noise.fisher,
        float(gradient_variance(noise, tau, slack)),
        float(curvature(noise, tau, slack)),
        float(variance(noise, tau, slack)),
        None if found is None else float(found),
        float(noise.tail(tau)),
    )


@lru_cache(maxsize=512)
def optimum(noise: NoiseModel, slack: int = 1) -> Analysis:
    """The analysis at the τ of least variance."""
    if noise.ends_abruptly:
        return analyse(noise, noise.reach, slack)
    return analyse(noise, _least_variance(noise, slack, float(noise.half_width(1e-4))), slack)


@lru_cache(maxsize=512)
def fit_optimum(noise: NoiseModel, slack: int = 1) -> Analysis:
    """The best τ for a fit: the optimum, capped so that ν is at least `LEAST_NU`."""
    best = optimum(noise, slack)
    if best.nu >= LEAST_NU:
        return best
    return analyse(noise, _least_variance(noise, slack, float(noise.half_width(LEAST_NU))), slack)


def tube_condition(noise: NoiseModel) -> float:
    """φ′(0⁺) + φ(0)². Where it is positive, the best τ for 1-norm slack is above zero."""
    return noise.slope_at_zero + float(noise.density(0.0)) ** 2


def loss(residual: Floats, epsilon: float, slack: int = 1) -> Floats:
    return np.maximum(np.abs(residual) - epsilon, 0) ** slack


def implied_density(xi: Floats, epsilon: float, slack: int = 1) -> Floats:
    """exp(−loss), normalised: the noise for which the loss is maximum likelihood (the paper's eq. 7)."""
    return np.exp(-loss(xi, epsilon, slack)) / (2 * epsilon + (2 if slack == 1 else np.sqrt(np.pi)))


def _least_variance(noise: NoiseModel, slack: int, limit: float) -> float:
    """A grid finds the lowest valley, finer grids close in on it, and a parabola gives the last digits."""
    grid = np.linspace(0, limit, 201)
    while True:
        values = variance(noise, grid, slack)
        best, step = int(values.argmin()), grid[1] - grid[0]
        if step < 2e-5:
            break
        grid = np.linspace(max(grid[best] - step, 0), min(grid[best] + step, limit), 21)
    if variance(noise, 0.0, slack) <= values[best] * (1 + 1e-12):
        return 0.0
    if best in (0, len(grid) - 1):
        return float(grid[best])
    before, at, after = values[best - 1 : best + 2]
    bend = before - 2 * at + after
    return float(grid[best] + (step * (before - after) / (2 * bend) if 0 < bend < np.inf else 0))
