"""Compiled algebra on small symmetric matrices that are held as their lower triangles.

NumPy has no symmetric inverse, and SciPy's holds the GIL, which would freeze the window.
"""

import math

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.solvers.compiled.jit import vectorised

PANEL = 8
# Stands for the log-determinant of a matrix that is not positive definite, since this code may not meet infinities.
SINGULAR = 1e300


def padded_size(rows: int) -> int:
    """A whole number of the vectors in which kernels are worked out, and so of panels."""
    return -(-rows // (2 * PANEL)) * 2 * PANEL


@vectorised
def padded(rows: int) -> int:
    return -(-rows // PANEL) * PANEL


@vectorised
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@vectorised
def times(lower: Floats, vector: Floats) -> Floats:
    product = np.zeros(len(vector))
    for i in range(len(vector)):
        row, own = lower[i], vector[i]
        total = row[i] * own
        for j in range(i):
            total += row[j] * vector[j]
            product[j] += row[j] * own
        product[i] += total
    return product


@vectorised
def invert(lower: Floats, rows: int) -> float:
    """Invert the first `rows` rows in place and return their log-determinant. The rest must be zero.

    Sweeping pivot k, with column c and diagonal d, takes vvᵀ/d from the matrix for v = c − eₖ, and 2 from that
    diagonal. Sweeping them all leaves minus the inverse. The updates of a panel of pivots are made in one pass.
    """
    size, log_determinant = padded(rows), 0.0
    # With a unit diagonal no pivot exceeds 1, so c − eₖ loses no digits.
    scales = np.ones(size)
    for i in range(rows):
        scales[i] = 1 / math.sqrt(lower[i, i])
        log_determinant += math.log(lower[i, i])
    _rescale(lower, scales, 1.0)
    for i in range(rows, size):
        lower[i, i] = 1.0

    panel = np.empty((PANEL, size))
    for first in range(0, size, PANEL):
        for step in range(PANEL):
            pivot, v = first + step, panel[step]
            for j in range(pivot):
                v[j] = lower[pivot, j]
            for j in range(pivot, size):
                v[j] = lower[j, pivot]
            for earlier in range(step):
                other, factor = panel[earlier], panel[earlier, pivot]
                for j in range(size):
                    v[j] -= factor * other[j]
            if v[pivot] < 1e-14:
                return SINGULAR
            log_determinant += math.log(v[pivot])
            factor = 1 / math.sqrt(v[pivot])
            v[pivot] -= 1
            for j in range(size):
                v[j] *= factor
            lower[pivot, pivot] -= 2
        _subtract_panel(lower, panel)
    _rescale(lower, scales, -1.0)
    return log_determinant


@vectorised
def _rescale(lower: Floats, scales: Floats, sign: float) -> None:
    for i in range(len(scales)):
        row, own = lower[i], sign * scales[i]
        for j in range(i + 1):
            row[j] *= own * scales[j]


@vectorised
def _subtract_panel(lower: Floats, panel: Floats) -> None:
    """Rows run on to a whole number of panels, into the unused triangle, which spares the vector loop its tail."""
    a, b, c, d, e, f, g, h = panel[0], panel[1], panel[2], panel[3], panel[4], panel[5], panel[6], panel[7]
    for i in range(len(a)):
        row = lower[i]
        ai, bi, ci, di, ei, fi, gi, hi = a[i], b[i], c[i], d[i], e[i], f[i], g[i], h[i]
        for j in range(padded(i + 1)):
            row[j] -= ai * a[j] + bi * b[j] + ci * c[j] + di * d[j] + ei * e[j] + fi * f[j] + gi * g[j] + hi * h[j]
