"""The kernels. With d = ‖x − z‖ and r = d √(2γ):

rbf        exp(−γ d²)
matern32   (1 + √3 r) exp(−√3 r)
matern52   (1 + √5 r + 5r²/3) exp(−√5 r)
laplacian  exp(−γ ‖x − z‖₁)
linear     x·z
poly       (γ x·z + coef0)^degree
spline     Π over inputs of  Σ_{p ≤ degree} (xz)^p + Σ_s (x − t_s)₊^degree (z − t_s)₊^degree

The spline's knots t are `linspace(low, high, knots)`. With infinitely many, inputs are first mapped from
their span to [0, 1], and a factor is 1 + xz + xzm − (x + z)m²/2 + m³/3, where m = clip(min(x, z), 0, 1).
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from svr_lab.engine.arrays import Floats

KernelName = Literal["rbf", "matern32", "matern52", "laplacian", "linear", "poly", "spline"]
KERNEL_NAMES: tuple[KernelName, ...] = get_args(KernelName)


@dataclass(frozen=True)
class Kernel:
    """The spline's knots are even over `spans`, one (low, high) for each input; 0 knots means infinitely many."""

    name: KernelName = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0
    knots: int = 100
    spans: tuple[tuple[float, float], ...] = ()

    @property
    def has_knots(self) -> bool:
        """Whether it is a spline with finitely many."""
        return self.name == "spline" and self.knots > 0

    def spanning(self, x: Floats) -> Kernel:
        """This kernel, with a spline's missing spans taken from the rows. A constant input gets length 1."""
        if self.name != "spline" or self.spans:
            return self
        ends = zip(x.min(axis=0).tolist(), x.max(axis=0).tolist(), strict=True)
        return replace(self, spans=tuple((low, high if high > low else low + 1) for low, high in ends))

    def matrix(self, a: Floats, b: Floats) -> Floats:
        """k(aᵢ, bⱼ) for every pair of rows."""
        if self.name == "linear":
            return a @ b.T
        if self.name == "poly":
            return (self.gamma * (a @ b.T) + self.coef0) ** self.degree
        values = np.full((len(a), len(b)), float(self.name == "spline"))
        for index in range(a.shape[1]):
            x, z = a[:, index, None], b[:, index]
            if self.name == "spline":
                values *= self._spline(x, z, *self.spans[index])
            else:
                values += np.abs(x - z) if self.name == "laplacian" else np.square(x - z)
        if self.name == "spline":
            return values
        if self.name in ("rbf", "laplacian"):
            return np.exp(-self.gamma * values)
        r = np.sqrt((6 if self.name == "matern32" else 10) * self.gamma * values)
        return (1 + r if self.name == "matern32" else 1 + r + r * r / 3) * np.exp(-r)

    def diagonal(self, x: Floats) -> Floats:
        """k(xᵢ, xᵢ) for every row."""
        if self.name == "spline":
            pieces = (x[first : first + 128] for first in range(0, len(x), 128))
            return np.concatenate([self.matrix(piece, piece).diagonal().copy() for piece in pieces])
        if self.name not in ("linear", "poly"):
            return np.ones(len(x))
        squares = np.einsum("ij,ij->i", x, x)
        return squares if self.name == "linear" else (self.gamma * squares + self.coef0) ** self.degree

    def _spline(self, x: Floats, z: Floats, low: float, high: float) -> Floats:
        if self.knots == 0:
            x, z = (x - low) / (high - low), (z - low) / (high - low)
            m = np.clip(np.minimum(x, z), 0, 1)
            return 1 + x * z * (1 + m) - (x + z) * m**2 / 2 + m**3 / 3
        knots, powers = np.linspace(low, high, self.knots), np.arange(self.degree + 1)
        a, b = (np.hstack([v**powers, (v > knots) * (v - knots) ** self.degree]) for v in (x, z[:, None]))
        return a @ b.T
