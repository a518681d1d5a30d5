"""The row-by-row parts of Newton's method on the primal.

With a positive diagonal D, a row's loss is smooth, and its β is sign(r) · clip((|r| − ε) / D, 0, U).
"""

import numpy as np
from numba import float64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.jit import compiled, inlined, reads

VECTOR = reads(float64)


@inlined
def _size(residual: float, epsilon: float, stiffness: float, ceiling: float, floor: float) -> tuple[float, bool]:
    """|β|, and whether it is free. Without a tube, a residual of exactly 0 is free too."""
    size, bound = (abs(residual) - epsilon) * stiffness, ceiling if residual > 0 else floor
    return min(max(size, 0.0), bound), ((size > 0) | (epsilon == 0)) & (size < bound)


@compiled((VECTOR, VECTOR, float64, VECTOR, VECTOR, VECTOR, float64[::1]))
def respond(
    residual: Floats, epsilon: Floats, widening: float, stiffness: Floats, ceiling: Floats, floor: Floats, beta: Floats
) -> tuple[Ints, float, float]:
    """Fill β for these residuals, where `stiffness` is 1/D. Gives the free rows, Σβ and Σ|β|."""
    free, count, signed, spent = np.empty(len(beta) + 1, np.int64), 0, 0.0, 0.0
    for row in range(len(beta)):
        size, is_free = _size(residual[row], epsilon[row] + widening, stiffness[row], ceiling[row], floor[row])
        beta[row] = np.copysign(size, residual[row])
        signed, spent = signed + beta[row], spent + size
        free[count] = row
        count += is_free
    return free[:count], signed, spent


@compiled((VECTOR, VECTOR, float64, VECTOR, VECTOR, VECTOR, VECTOR, float64, float64))
def along(
    residual: Floats,
    epsilon: Floats,
    widening: float,
    stiffness: Floats,
    ceiling: Floats,
    floor: Floats,
    rise: Floats,
    widen: float,
    length: float,
) -> tuple[float, float]:
    """The loss's slope and curvature, `length` along a step that raises f by `rise` and ε by `widen`."""
    slope = curvature = 0.0
    for row in range(len(rise)):
        moved = residual[row] - length * rise[row]
        size, is_free = _size(moved, epsilon[row] + widening + length * widen, stiffness[row], ceiling[row], floor[row])
        rate = np.copysign(1.0, moved) * rise[row] + widen
        slope -= size * rate
        curvature += is_free * stiffness[row] * rate * rate
    return slope, curvature
