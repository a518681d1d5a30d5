"""The compiled step of the evidence: one block of rows, with the derivatives along every direction.

With A = K + diag(ridge), P is A⁻¹ with the constant projected out, so the intercept is free, and α = P y.
Inputs come as one row per feature, and distances are for γ = ½ (Laplacian: γ = 1).
"""

import math

import numpy as np
from llvmlite.binding import add_symbol
from numba import njit, types
from numba.extending import get_cython_function_address

from engine.arrays import Floats, Ints

RBF, MATERN32, MATERN52, LAPLACIAN = range(4)
KINDS = {"rbf": RBF, "matern32": MATERN32, "matern52": MATERN52, "laplacian": LAPLACIAN}

compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


def _lapack(name: str) -> types.ExternalFunction:
    """Linked by name, which keeps the caller cacheable. SciPy's own wrappers would hold the GIL."""
    add_symbol(f"svr_lab_{name}", get_cython_function_address("scipy.linalg.cython_lapack", name))
    return types.ExternalFunction(f"svr_lab_{name}", types.void(*[types.voidptr] * 5))


_cholesky, _inverse_from_cholesky = _lapack("dpotrf"), _lapack("dpotri")


@compiled
def _kernel(kind: int, z: Floats) -> tuple[Floats, Floats, Floats]:
    """The lower triangles of K, of its slope G and of the distances S, such that dK = G dS (squared: G dS / 2)."""
    rows = z.shape[1]
    values, slopes, distances = np.empty((rows, rows)), np.empty((rows, rows)), np.empty((rows, rows))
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
                value[j] = math.exp(-rate * distance[j])
                slope[j] = -value[j]
        elif kind == MATERN32:
            for j in range(i + 1):
                r = math.sqrt(3 * distance[j])
                decay = math.exp(-r)
                value[j], slope[j] = (1 + r) * decay, -3 * decay
        else:
            for j in range(i + 1):
                r = math.sqrt(5 * distance[j])
                decay = math.exp(-r)
                value[j], slope[j] = (1 + r + r * r / 3) * decay, -5 / 3 * (1 + r) * decay
    return values, slopes, distances


@compiled
def _times(lower: Floats, vector: Floats) -> Floats:
    """A symmetric matrix, given by its lower triangle, times a vector."""
    product = np.zeros(len(vector))
    for i in range(len(vector)):
        row, own = lower[i], vector[i]
        total = row[i] * own
        for j in range(i):
            total += row[j] * vector[j]
            product[j] += row[j] * own
        product[i] += total
    return product


@compiled
def _project(matrix: Floats) -> float:
    """Turn A into P in place. Returns the restricted log-determinant, which is huge if A is not positive definite."""
    rows = len(matrix)
    triangle, size, failed = np.full(1, ord("U"), np.uint8), np.full(1, rows, np.int32), np.zeros(1, np.int32)
    _cholesky(triangle.ctypes, size.ctypes, matrix.ctypes, size.ctypes, failed.ctypes)
    if failed[0]:
        return 1e300
    log_determinant = 0.0
    for i in range(rows):
        log_determinant += 2 * math.log(matrix[i, i])
    _inverse_from_cholesky(triangle.ctypes, size.ctypes, matrix.ctypes, size.ctypes, failed.ctypes)
    sums = _times(matrix, np.ones(rows))
    total = 0.0
    for i in range(rows):
        total += sums[i]
    if failed[0] or total <= 0:
        return 1e300
    for i in range(rows):
        row, share = matrix[i], sums[i] / total
        for j in range(i + 1):
            row[j] -= share * sums[j]
    return log_determinant + math.log(total)


@compiled
def block_terms(
    kind: int, z: Floats, y: Floats, ridge: Floats, features: Ints, moves: Floats
) -> tuple[float, Floats, Floats, Floats, Floats, Floats]:
    """The log-determinant, α and diag P; then tr(P dA), αᵀ dA α and the matrix of (dA α)ᵀ P (dA α).

    The directions are log ridge, the log of the scale that all inputs share, and then one for each row of
    `moves`, which is the rate at which that direction moves its entry of `features`.
    """
    rows, directions = len(y), 2 + len(features)
    p, slopes, distances = _kernel(kind, z)
    for i in range(rows):
        p[i, i] += ridge[i]
    log_determinant = _project(p)
    alpha = _times(p, y)

    precision, traces, pushes = np.empty(rows), np.zeros(directions), np.zeros((directions, rows))
    change = np.empty(rows)
    for i in range(rows):
        p_row, slope, distance, own_alpha = p[i], slopes[i], distances[i], alpha[i]
        precision[i] = p_row[i]
        traces[0] += p_row[i] * ridge[i]
        pushes[0, i] = own_alpha * ridge[i]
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

    for i in range(rows):
        for j in range(i):
            p[j, i] = p[i, j]
    return log_determinant, alpha, precision, traces, np.dot(pushes, alpha), np.dot(np.dot(pushes, p), pushes.T)
