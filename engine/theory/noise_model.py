"""One object for a kind of noise, which serves the generator, the theory and the tuner alike."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from svr_lab.engine.arrays import Floats
from svr_lab.engine.theory.quadrature import Curve, TailMoments

Sampler = Callable[[np.random.Generator, int], Floats]


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """A symmetric density φ of unit variance.

    `log_profile` is ln φ for ξ ≥ 0, and φ is zero beyond `reach`. `fisher` is None where the Fisher information
    is not finite. `slope_at_zero` is φ′(0⁺). Without a `sampler`, samples come from the inverse of the tail.
    """

    label: str
    log_profile: Curve
    fisher: float | None
    slope_at_zero: float = 0.0
    sampler: Sampler | None = None
    reach: float = math.inf

    def log_density(self, xi: ArrayLike) -> Floats:
        distance = np.abs(np.asarray(xi, float))
        with np.errstate(all="ignore"):
            return np.where(distance <= self.reach, self.log_profile(distance), -np.inf)

    def density(self, xi: ArrayLike) -> Floats:
        return np.exp(self.log_density(xi))

    @property
    def ends_abruptly(self) -> bool:
        """Whether φ jumps to zero at its reach, as the uniform density does."""
        return bool(self.density(self.reach) > 1e-4)

    def tail(self, tau: ArrayLike) -> Floats:
        """P(|ξ| > τ)."""
        return np.where(np.equal(tau, 0), 1.0, np.minimum(self._moments.beyond(tau)[0], 1.0))

    def squared_excess(self, tau: ArrayLike) -> Floats:
        """E[(|ξ| − τ)₊²]."""
        mass, first, second = self._moments.beyond(tau)
        return np.maximum(second - 2 * np.multiply(tau, first) + np.square(tau) * mass, 0)

    def half_width(self, share_outside: ArrayLike) -> Floats:
        """The τ with P(|ξ| > τ) = share_outside."""
        tau = self._rough_half_width(share_outside)
        for _ in range(2):
            slope = 2 * self.density(tau)
            step = np.subtract(self.tail(tau), share_outside) / np.where(slope > 0, slope, np.inf)
            # A long Newton step means a gap in the density, where the interpolated value is the better one.
            tau = np.clip(tau + np.where(np.abs(step) < 0.1 * tau, step, 0), 0, self.reach)
        return tau

    def quantile(self, probability: ArrayLike) -> Floats:
        centred = np.asarray(probability, float) - 0.5
        return np.sign(centred) * self.half_width(1 - 2 * np.abs(centred))

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        if self.sampler:
            return self.sampler(rng, size)
        signed_share = rng.uniform(-1, 1, size)
        return np.sign(signed_share) * self._rough_half_width(1 - np.abs(signed_share))

    def _rough_half_width(self, share_outside: ArrayLike) -> Floats:
        tails = self._moments.at_edges[0]
        last = int(np.argmax(tails == 0))
        return np.interp(np.asarray(share_outside, float), tails[last::-1], self._moments.edges[last::-1])

    @cached_property
    def _moments(self) -> TailMoments:
        return TailMoments(self.density, self.reach)
