"""Sums of a kernel on one input that is a quartic in the distance up to 1, and 0 beyond.

Such a sum is itself a quartic between knots at each source and 1 to either side, so a target needs only a look-up.
"""

import numpy as np
from numba import float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.crew import claim
from svr_lab.engine.solvers.compiled.jit import FLAG, compiled, helper, inlined, reads

# A piece has its five coefficients from the constant up, and the place about which they are taken.
ORIGIN = 5
# So many targets are looked up side by side, which hides the wait for each comparison.
BATCH = 256


@inlined
def _add(piece: Floats, quartic: Floats, source: float, side: float, weight: float) -> None:
    """`side` is 1 for targets above the source, and −1 for those below."""
    r, a, b, c, d, e = side * (piece[ORIGIN] - source), quartic[0], quartic[1], quartic[2], quartic[3], quartic[4]
    piece[0] += weight * (a + r * (b + r * (c + r * (d + r * e))))
    piece[1] += weight * side * (b + r * (2 * c + r * (3 * d + r * 4 * e)))
    piece[2] += weight * (c + r * (3 * d + r * 6 * e))
    piece[3] += weight * side * (d + r * 4 * e)
    piece[4] += weight * e


@helper
def _sweep(quartic: Floats, x: Floats, weights: Floats, knots: Floats, pieces: Floats) -> int:
    """Fill the knots and the piece that starts at each, and count them."""
    piece = np.zeros(ORIGIN + 1)
    entered = passed = left = count = 0
    knots[0], piece[ORIGIN] = -np.inf, x[0] - 1
    while True:
        for power in range(ORIGIN + 1):
            pieces[count, power] = piece[power] if left < entered or power == ORIGIN else 0.0
        if left == len(x):
            return count + 1
        entry, centre = x[entered] - 1 if entered < len(x) else np.inf, x[passed] if passed < entered else np.inf
        knot = min(entry, centre, x[left] + 1 if left < passed else np.inf)
        if knot > piece[ORIGIN] + 1:  # a fresh origin keeps the powers small, and forgets the rounding
            for power in range(ORIGIN):
                piece[power] = 0
            piece[ORIGIN] = knot
            for j in range(left, entered):
                _add(piece, quartic, x[j], 1.0 if j < passed else -1.0, weights[j])
        if knot == entry:
            _add(piece, quartic, x[entered], -1.0, weights[entered])
            entered += 1
        elif knot == centre:
            _add(piece, quartic, x[passed], -1.0, -weights[passed])
            _add(piece, quartic, x[passed], 1.0, weights[passed])
            passed += 1
        else:
            _add(piece, quartic, x[left], 1.0, -weights[left])
            left += 1
        count += knot > knots[count]
        knots[count] = knot


@compiled((reads(float64), reads(float64, 2), reads(float64, 2), float64[:, ::1], int64[::1], FLAG))
def window_sums(quartic: Floats, sources: Floats, weights: Floats, targets: Floats, counter: Ints, stop: Ints) -> None:
    """Each line is one input, whose finite sources are in rising order. The sums take the targets' places."""
    knots, pieces = np.empty(3 * sources.shape[1] + 1), np.empty((3 * sources.shape[1] + 1, ORIGIN + 1))
    found = np.empty(BATCH, np.uint64)
    while True:
        line = claim(counter)
        if line >= len(sources) or stop[0]:
            return
        count = _sweep(quartic, sources[line], weights[line], knots, pieces)
        for first in range(0, targets.shape[1], BATCH):
            z, span = targets[line, first : first + BATCH], count
            for i in range(BATCH):
                found[i] = 0
            while span > 1:
                half = np.uint64(span // 2)
                span -= span // 2
                for i in range(len(z)):
                    found[i] += half * np.uint64(knots[found[i] + half] <= z[i])
            for i in range(len(z)):
                k = found[i]
                t = z[i] - pieces[k, ORIGIN]
                z[i] = pieces[k, 0] + t * (pieces[k, 1] + t * (pieces[k, 2] + t * (pieces[k, 3] + t * pieces[k, 4])))
