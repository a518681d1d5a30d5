"""The compiled step of the restricted likelihood: one block of rows, with the derivatives along every direction.

With A = K + N, where N is the noise's covariance, P is A⁻¹ with the constant projected out, so that the intercept is
free, and α = P y. Features come as one padded row each.
"""

import math
from collections.abc import Iterator

import numpy as np
from numba import float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.gp.symmetric import SINGULAR, dot, invert, times
from svr_lab.engine.kernels.calculus import derivative
from svr_lab.engine.kernels.expression import Expression, S, symbol
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.solvers.compiled.formulas import MOST_PARAMETERS, PARTS, FormulaTable
from svr_lab.engine.solvers.compiled.jit import compiled, lean, reads, vectorised

_FACTOR, _WEIGHT, _DX, _DZ = map(symbol, ("factor", "weight", "dx", "dz"))


def formulas_of(kind: type[Term]) -> dict[str, Expression]:
    """What the likelihood asks of a kind of term. A change in K is a `factor` from the rest of K times one of these."""
    changes = {
        "profile": kind.profile,
        "slope": derivative(kind.profile, "s"),
        "sum": S,
        "pair": kind.pair,
        "move": derivative(kind.pair, "x") * _DX + derivative(kind.pair, "z") * _DZ,
        **{f"profile along {name}": derivative(kind.profile, name) for name in kind.tunable},
        **{f"pair along {name}": derivative(kind.pair, name) for name in kind.tunable},
    }
    return {"added": S + _WEIGHT * kind.pair} | {name: _FACTOR * (_WEIGHT * each) for name, each in changes.items()}


def _every_formula() -> Iterator[tuple[type[Term], Expression]]:
    return ((kind, formula) for kind in PARTS for formula in formulas_of(kind).values())


_TABLE = FormulaTable(("s", "factor", "weight", "x", "z", "dx", "dz"), _every_formula())
NUMBERS = {kind: {name: _TABLE.number(kind, each) for name, each in formulas_of(kind).items()} for kind in PARTS}
_run = _TABLE.run

# A line of `terms`: its formulas, its stretch of `features` and `weights`, and its product's stretch of terms.
ADDED, PROFILE, SLOPE, FIRST, STOP, FIRST_FACTOR, STOP_FACTOR = range(7)
AMPLITUDE = MOST_PARAMETERS
# A line of `pieces` is one part of one direction's dK: a change in a term's S, or else in its profile.
DIRECTION, TERM, FORMULA, FEATURE, MOVE, THROUGH_SLOPE = range(6)


@lean
def _apply(
    number: int,
    numbers: Floats,
    count: int,
    out: Floats,
    s: Floats,
    factor: Floats,
    weight: float,
    z: Floats,
    dz: Floats,
) -> None:
    """On the lower triangle's row of `count` entries."""
    _run(number, numbers, count, out, (s, factor, weight, z[count - 1], z, dz[count - 1], dz))


@vectorised
def _kernel(
    terms: Ints, numbers: Floats, features: Ints, weights: Floats, z: Floats, rows: int
) -> tuple[Floats, Floats]:
    """The lower triangles of K and of each term's S."""
    size = z.shape[1]
    matrix, sums, product = np.zeros((size, size)), np.zeros((len(terms), rows, size)), np.empty(size)
    for i in range(rows):
        row = matrix[i]
        for t in range(len(terms)):
            s = sums[t, i]
            for k in range(terms[t, FIRST], terms[t, STOP]):
                _apply(terms[t, ADDED], numbers[t], i + 1, s, s, s, weights[k], z[features[k]], s)
            if t == terms[t, FIRST_FACTOR]:
                product[:] = 1
            _apply(terms[t, PROFILE], numbers[t], i + 1, product, s, product, numbers[t, AMPLITUDE], s, s)
            for j in range(i + 1 if t + 1 == terms[t, STOP_FACTOR] else 0):
                row[j] += product[j]
    return matrix, sums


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
def _absorb(change: Floats, i: int, p: Floats, alpha: Floats, push: Floats) -> float:
    """Add one row of a symmetric dA's lower triangle to dA α, and give its share of tr(P dA)."""
    p_row, own_alpha, trace, total = p[i], alpha[i], 0.0, 0.0
    for j in range(i):
        trace += change[j] * p_row[j]
        total += change[j] * alpha[j]
        push[j] += change[j] * own_alpha
    push[i] += total + change[i] * own_alpha
    return 2 * trace + change[i] * p_row[i]


@vectorised
def _factors(terms: Ints, numbers: Floats, sums: Floats, i: int, factors: Floats) -> None:
    """For each term, on one row: dK over the change in its profile, and then over the change in its S."""
    for t in range(len(terms)):
        others, s = factors[0, t], sums[t, i]
        others[:] = numbers[t, AMPLITUDE]
        for u in range(terms[t, FIRST_FACTOR], terms[t, STOP_FACTOR]):
            if u != t:
                _apply(terms[u, PROFILE], numbers[u], i + 1, others, sums[u, i], others, numbers[u, AMPLITUDE], s, s)
        _apply(terms[t, SLOPE], numbers[t], i + 1, factors[1, t], s, others, 1.0, s, s)


@vectorised
def _products(p: Floats, pushes: Floats, alpha: Floats) -> tuple[Floats, Floats]:
    fits, products = np.empty(len(pushes)), np.empty((len(pushes), len(pushes)))
    for first in range(len(pushes)):
        fits[first], pulled = dot(pushes[first], alpha), times(p, pushes[first])
        for second in range(first + 1):
            products[first, second] = products[second, first] = dot(pulled, pushes[second])
    return fits, products


_TABLE_OF_INTS, _MATRIX, _VECTOR = reads(int64, 2), reads(float64, 2), reads(float64)


@compiled(
    (
        _TABLE_OF_INTS,
        _MATRIX,
        reads(int64),
        _VECTOR,
        _TABLE_OF_INTS,
        _VECTOR,
        _MATRIX,
        _MATRIX,
        reads(float64, 3),
        reads(int64),
        _VECTOR,
        int64,
    )
)
def block_terms(
    terms: Ints,
    numbers: Floats,
    features: Ints,
    weights: Floats,
    pieces: Ints,
    piece_weights: Floats,
    z: Floats,
    moves: Floats,
    noise: Floats,
    specimens: Ints,
    y: Floats,
    directions: int,
) -> tuple[float, Floats, Floats, Floats, Floats, Floats]:
    """The log-determinant, α and P; then for the directions tr(P dA), αᵀ dA α and (dA α)ᵀ P (dA α).

    `noise[0]` holds each row's own variance, and the deviation that it shares with its specimen. The first directions
    move only the noise, each as a further entry of `noise` says. Without `specimens`, nothing is shared.
    """
    rows = len(y)
    p, sums = _kernel(terms, numbers, features, weights, z, rows)
    shared = noise[0, 1]
    for i in range(rows):
        p[i, i] += noise[0, 0, i]
        for j in range(i + 1 if len(specimens) else 0):
            p[i, j] += shared[i] * shared[j] if specimens[i] == specimens[j] else 0.0
    log_determinant = _project(p, rows)
    alpha = times(p, y)

    traces, pushes = np.zeros(directions), np.zeros((directions, rows))
    change, factors = np.empty(z.shape[1]), np.empty((2, len(terms), z.shape[1]))
    for i in range(rows):
        for direction in range(len(noise) - 1):
            own, moved = noise[direction + 1, 0, i], noise[direction + 1, 1]
            traces[direction] += own * p[i, i]
            pushes[direction, i] += own * alpha[i]
            if len(specimens):
                for j in range(i + 1):
                    change[j] = moved[i] * shared[j] + shared[i] * moved[j] if specimens[i] == specimens[j] else 0.0
                traces[direction] += _absorb(change, i, p, alpha, pushes[direction])
        if len(pieces):
            _factors(terms, numbers, sums, i, factors)
        for k in range(len(pieces)):
            t, direction = pieces[k, TERM], pieces[k, DIRECTION]
            factor, feature, move = factors[pieces[k, THROUGH_SLOPE], t], z[pieces[k, FEATURE]], moves[pieces[k, MOVE]]
            _apply(pieces[k, FORMULA], numbers[t], i + 1, change, sums[t, i], factor, piece_weights[k], feature, move)
            traces[direction] += _absorb(change, i, p, alpha, pushes[direction])
    fits, products = _products(p, pushes, alpha)
    return log_determinant, alpha, p, traces, fits, products
