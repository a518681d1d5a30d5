"""Making a low-rank factor L, and its products. It is stored by rows, with a tile's length of zeros after the last.

BLAS is not used: its threads spin between calls, and make products this small ten times slower on a busy machine.
"""

import numpy as np
from numba import boolean, float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.crew import claim
from svr_lab.engine.solvers.compiled.jit import FLAG, compiled, reads
from svr_lab.engine.solvers.compiled.lanes import load, multiply_add, store, total, zeros
from svr_lab.engine.solvers.compiled.triangular import WIDTH, add_rows, backward, eliminate, factorise, forward

MATRIX, VECTOR = reads(float64, 2), reads(float64)
# How many rows a thread claims at a time.
CHUNK = 128


@compiled((MATRIX, float64[:, ::1], float64[::1], float64, float64, FLAG))
def pivot(gram: Floats, columns: Floats, left: Floats, largest: float, mean: float, stop: Ints) -> Ints:
    """Fill `columns` with those of L while the diagonal `left` has an entry over `largest`, and its mean is over
    `mean` for each pivot. Gives the pivots."""
    chosen, order, weights = np.empty(len(columns), np.int64), np.arange(len(columns)), np.empty(len(columns))
    for k in range(len(columns)):
        best, trace = 0, 0.0
        for row in range(len(left)):
            best, trace = row if left[row] > left[best] else best, trace + abs(left[row])
        if left[best] <= largest or trace <= mean * k * (len(left) - k) or stop[0]:
            return chosen[:k]
        column, scale = columns[k], 1 / np.sqrt(left[best])
        for row in range(len(left)):
            column[row] = gram[best, row]
        for earlier in range(k):
            weights[earlier] = -columns[earlier, best]
        add_rows(columns, order[:k], weights, column)
        for row in range(len(left)):
            column[row] *= scale
            left[row] -= column[row] * column[row]
        chosen[k], left[best] = best, 0
    return chosen


@compiled((MATRIX, MATRIX, float64[:, ::1], float64[::1], int64[::1], FLAG))
def substitute(lower: Floats, columns: Floats, out: Floats, left: Floats, counter: Ints, stop: Ints) -> None:
    """out ← (lower⁻¹ columns)ᵀ, for padded columns. Each row's squared length is taken from `left`."""
    rank, stride = columns.shape
    panel = np.empty((rank, WIDTH))
    while True:
        first = claim(counter) * WIDTH
        if first >= len(out) or stop[0]:
            return
        for k in range(rank):
            store(panel, k * WIDTH, load(columns, k * stride + first))
        eliminate(lower, panel, 0, rank)
        for lane in range(min(WIDTH, len(out) - first)):
            square = 0.0
            for k in range(rank):
                out[np.uint64(first + lane), k] = panel[k, lane]
                square += panel[k, lane] * panel[k, lane]
            left[first + lane] -= square


@compiled((MATRIX, VECTOR, float64[::1], int64[::1], FLAG))
def add_dots(features: Floats, weights: Floats, out: Floats, counter: Ints, stop: Ints) -> None:
    """out += Lw. A tile may run on into the next row, where it meets zeros."""
    rank = len(weights)
    padded = np.zeros(rank + WIDTH)
    for k in range(rank):
        padded[k] = weights[k]
    while True:
        first = claim(counter) * CHUNK
        if first >= len(out) or stop[0]:
            return
        for row in range(first, min(first + CHUNK, len(out))):
            sums = zeros(out)
            for k in range(0, rank, WIDTH):
                sums = multiply_add(load(features, row * rank + k), load(padded, k), sums)
            out[np.uint64(row)] += total(sums)


@compiled((MATRIX, reads(int64), VECTOR, float64[:, ::1], int64[::1], FLAG))
def add_squares(features: Floats, rows: Ints, weights: Floats, out: Floats, counter: Ints, stop: Ints) -> None:
    """out += Σⱼ weightⱼ L[rowⱼ] L[rowⱼ]ᵀ on and above the diagonal. Other entries of the padded `out` are spoilt."""
    rank, stride, flat = features.shape[1], out.shape[1], features.reshape(-1)
    panel, starts = np.empty((CHUNK, WIDTH)), np.empty(CHUNK, np.uint64)
    while True:
        first = ((rank - 1) // WIDTH - claim(counter)) * WIDTH
        if first < 0 or stop[0]:
            return
        for done in range(0, len(rows), CHUNK):
            count = min(CHUNK, len(rows) - done)
            for j in range(count):
                starts[j] = rows[done + j] * rank
                store(panel, j * WIDTH, load(flat, rows[done + j] * rank + first) * weights[done + j])
            for k in range(0, min(first + WIDTH, rank), 2):
                one, other = np.uint64(k), np.uint64(min(k + 1, rank - 1))
                a, b = load(out, k * stride + first), load(out, min(k + 1, rank - 1) * stride + first)
                for j in range(count):
                    tile = load(panel, j * WIDTH)
                    a, b = multiply_add(tile, flat[starts[j] + one], a), multiply_add(tile, flat[starts[j] + other], b)
                store(out, k * stride + first, a)
                store(out, min(k + 1, rank - 1) * stride + first, b)


@compiled((float64[:, ::1], VECTOR, boolean))
def solve_triangle(upper: Floats, vector: Floats, transposed: bool) -> Floats:
    """R⁻¹ vector, or R⁻ᵀ vector."""
    solved = vector.copy()
    if transposed:
        forward(upper, len(solved), solved)
    else:
        backward(upper, len(solved), solved)
    return solved


@compiled((float64[:, ::1], float64[::1], VECTOR, FLAG))
def solve_positive(upper: Floats, vector: Floats, floors: Floats, stop: Ints) -> None:
    """vector ← A⁻¹ vector, where the padded `upper` holds A on and above its diagonal, and is used up."""
    factorise(upper, len(vector), floors, stop)
    forward(upper, len(vector), vector)
    backward(upper, len(vector), vector)
