"""Integrals of a symmetric density, by Gauss–Legendre rules on fixed panels.

The panels shrink towards a cusp at zero and grow along a heavy tail, so one rule serves every noise model.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from svr_lab.engine.arrays import Floats

Curve = Callable[[Floats], Floats]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(10)


def panel_edges(reach: float = math.inf) -> Floats:
    """Edges from 0 to `reach`, finest where a density of unit variance has its mass."""
    edges = np.concatenate(
        [[0.0], np.geomspace(1e-18, 0.01, 80), np.linspace(0.01, 8, 800)[1:], np.geomspace(8, 1e100, 800)[1:]]
    )
    return edges if reach > edges[-1] else np.append(edges[edges < reach], reach)


def panel_rule(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Points and weights for each panel, along a new last axis."""
    half = (high - low)[..., None] / 2
    return low[..., None] + half * (_NODES + 1), half * _WEIGHTS


class TailMoments:
    """E[|ξ|ᵏ; |ξ| > t] for k = 0, 1, 2. Summing from the far end keeps small tails accurate."""

    def __init__(self, density: Curve, reach: float = math.inf) -> None:
        self._density = density
        self.edges = panel_edges(reach)
        panels = self._between(self.edges[:-1], self.edges[1:])
        self.at_edges = np.pad(np.cumsum(panels[:, ::-1], axis=1)[:, ::-1], ((0, 0), (0, 1)))

    def beyond(self, t: ArrayLike) -> Floats:
        """The three moments, along a new first axis."""
        start = np.minimum(np.abs(t), self.edges[-1])
        next_edge = np.minimum(np.searchsorted(self.edges, start), len(self.edges) - 1)
        return self.at_edges[:, next_edge] + self._between(np.asarray(start), np.asarray(self.edges[next_edge]))

    def _between(self, low: Floats, high: Floats) -> Floats:
        points, weights = panel_rule(low, high)
        mass = 2 * weights * self._density(points)
        return np.stack([mass.sum(-1), (mass * points).sum(-1), (mass * points * points).sum(-1)])


def fisher_information(log_density: Curve, reach: float = math.inf) -> float:
    """I = E[(∂ ln φ)²], for a density that has no closed form for it."""
    edges = panel_edges(reach)
    points, weights = panel_rule(edges[:-1], edges[1:])
    step = 1e-5 * np.maximum(points, 1e-3)
    with np.errstate(all="ignore"):
        score = (log_density(points + step) - log_density(np.abs(points - step))) / (2 * step)
        terms = 2 * weights * np.exp(log_density(points)) * score**2
    return float(terms[np.isfinite(terms)].sum())
