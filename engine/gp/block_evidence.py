"""The compiled step of the evidence: one block of rows, with the derivatives along every direction.

With A = K + diag(ridge), P is A⁻¹ with the constant projected out, so the intercept is free, and α = P y.
Inputs come as one row per feature, and distances are for γ = ½ (Laplacian: γ = 1).
"""

import math

import numpy as np
from numba import float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.gp.symmetric import SINGULAR, dot, invert, padded, times, vectorised
from svr_lab.engine.solvers.compiled.jit import compiled, reads

RBF, MATERN32, MATERN52, LAPLACIAN = range(4)
KINDS = {"rbf": RBF, "matern32": MATERN32, "matern52": MATERN52, "laplacian": LAPLACIAN}


@vectorised
def _decay(x: float) -> float:
    """exp(−x) to within 1e-14, as a short series squared six times. Unlike the library's, it vectorises."""
    t = min(x, 60.0) / -64
    value = 1.0
    for power in range(8, 0, -1):
        value = 1 + value * t * (1 / power)
    for _ in range(6):
        value *= value
    return value


@vectorised
def _kernel(kind: int, z: Floats) -> tuple[Floats, Floats, Floats]:
    """The lower triangles of K, of its slope G and of the distances S, such that dK = G dS (squared: G dS / 2)."""
    rows = z.shape[1]
    values, slopes, distances = np.zeros((padded(rows), padded(rows))), np.empty((rows, rows)), np.empty((rows, rows))
    for i in range(rows):
        value, slope, distance = values[i, : i + 1], slopes[i, : i + 1], distances[i, : i + 1]
        distance[:] = 0
        for feature in range(len(z)):
            column, own = z[feature], z[feature, i]
            if kind == LAPLACIAN:
                for j in range(i):
                    distance[j] += abs(own - column[j])
            else:
                for j in range(i):
                    distance[j] += (own - column[j]) ** 2
        if kind in (RBF, LAPLACIAN):
            rate = 0.5 if kind == RBF else 1.0
            for j in range(i + 1):
                value[j] = _decay(rate * distance[j])
                slope[j] = -value[j]
        elif kind == MATERN32:
            for j in range(i + 1):
                r = math.sqrt(3 * distance[j])
                decay = _decay(r)
                value[j], slope[j] = (1 + r) * decay, -3 * decay
        else:
            for j in range(i + 1):
                r = math.sqrt(5 * distance[j])
                decay = _decay(r)
                value[j], slope[j] = (1 + r + r * r / 3) * decay, -5 / 3 * (1 + r) * decay
    return values, slopes, distances


@vectorised
def _project(matrix: Floats, rows: int) -> float:
    """Turn A into P in place, and return the restricted log-determinant."""
    log_determinant = invert(matrix, rows)
    ones = np.ones(rows)
    sums = times(matrix, ones)
    total = dot(sums, ones)
    if log_determinant == SINGULAR or total <= 0:
        return SINGULAR
    for i in range(rows):
        row, share = matrix[i], sums[i] / total
        for j in range(i + 1):
            row[j] -= share * sums[j]
    return log_determinant + math.log(total)


@vectorised
def _derivatives(
    kind: int, z: Floats, features: Ints, moves: Floats, slopes: Floats, distances: Floats, p: Floats, alpha: Floats
) -> tuple[Floats, Floats]:
    """tr(P dA) and dA α for every direction but the first."""
    rows, directions = len(alpha), 2 + len(features)
    traces, pushes = np.zeros(directions), np.zeros((directions, rows))
    change = np.empty(rows)
    for i in range(rows):
        p_row, slope, distance, own_alpha = p[i], slopes[i], distances[i], alpha[i]
        for direction in range(1, directions):
            if direction == 1:
                for j in range(i):
                    change[j] = slope[j] * distance[j]
            else:
                column, move = z[features[direction - 2]], moves[direction - 2]
                own, own_move = column[i], move[i]
                if kind == LAPLACIAN:
                    for j in range(i):
                        change[j] = slope[j] * (own_move - move[j]) * (1.0 if own > column[j] else -1.0)
                else:
                    for j in range(i):
                        change[j] = slope[j] * (own_move - move[j]) * (own - column[j])
            push, trace, total = pushes[direction], 0.0, 0.0
            for j in range(i):
                trace += change[j] * p_row[j]
                total += change[j] * alpha[j]
                push[j] += change[j] * own_alpha
            traces[direction] += 2 * trace
            push[i] += total
    return traces, pushes


@vectorised
def _products(p: Floats, pushes: Floats, alpha: Floats) -> tuple[Floats, Floats]:
    fits, products = np.empty(len(pushes)), np.empty((len(pushes), len(pushes)))
    for first in range(len(pushes)):
        fits[first], pulled = dot(pushes[first], alpha), times(p, pushes[first])
        for second in range(first + 1):
            products[first, second] = products[second, first] = dot(pulled, pushes[second])
    return fits, products


@compiled((int64, reads(float64, 2), reads(float64), reads(float64), reads(int64), reads(float64, 2)))
def block_terms(
    kind: int, z: Floats, y: Floats, ridge: Floats, features: Ints, moves: Floats
) -> tuple[float, Floats, Floats, Floats, Floats, Floats]:
    """The log-determinant, α and diag P; then for the directions tr(P dA), αᵀ dA α and (dA α)ᵀ P (dA α).

    The directions are log ridge, the log of the scale that all inputs share, and then one for each row of
    `moves`, which is the rate at which that direction moves its entry of `features`.
    """
    rows = len(y)
    p, slopes, distances = _kernel(kind, z)
    for i in range(rows):
        p[i, i] += ridge[i]
    log_determinant = _project(p, rows)
    alpha = times(p, y)
    traces, pushes = _derivatives(kind, z, features, moves, slopes, distances, p, alpha)
    precision = np.empty(rows)
    for i in range(rows):
        precision[i] = p[i, i]
        traces[0] += p[i, i] * ridge[i]
        pushes[0, i] = alpha[i] * ridge[i]
    fits, products = _products(p, pushes, alpha)
    return log_determinant, alpha, precision, traces, fits, products
