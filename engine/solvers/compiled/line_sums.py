"""Sums of Matérn and Laplacian kernels on one input, in time that grows only with the rows.

Each is a polynomial times exp(−r). The moments Σ w rᵖ exp(−r) of all the sources on one side of a point
follow from those at its neighbour.
"""

import math

import numpy as np
from numba import float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.jit import compiled, inlined, reads

VECTOR = reads(float64)
# exp(−r) is 0 beyond this, and r² stays finite.
FAR = 800.0


@inlined
def _shifted(moments: Floats, source: int, distance: float) -> tuple[float, float, float]:
    r = FAR if distance > FAR else distance
    plain, first, second, decay = moments[source, 0], moments[source, 1], moments[source, 2], math.exp(-r)
    return decay * plain, decay * (first + r * plain), decay * (second + r * (2 * first + r * plain))


@compiled((VECTOR, VECTOR, VECTOR, reads(int64), float64, float64, float64, float64[::1]))
def add_side(
    sources: Floats,
    weights: Floats,
    targets: Floats,
    nearest: Ints,
    rate: float,
    slope: float,
    bend: float,
    out: Floats,
) -> None:
    """Add (1 + slope r + bend r²) exp(−r), where r is `rate` times the distance, over each target's sources up to
    its `nearest`. The sources are in order, rising or falling."""
    moments = np.zeros((len(sources), 3))
    for j in range(len(sources)):
        if j:
            gap = rate * abs(sources[j] - sources[j - 1])
            moments[j, 0], moments[j, 1], moments[j, 2] = _shifted(moments, j - 1, gap)
        moments[j, 0] += weights[j]
    for i in range(len(targets)):
        if nearest[i] >= 0:
            plain, first, second = _shifted(moments, nearest[i], rate * abs(targets[i] - sources[nearest[i]]))
            out[i] += plain + slope * first + bend * second
