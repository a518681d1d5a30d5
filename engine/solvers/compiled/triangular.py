"""Cholesky factors RᵀR, with R upper triangular and stored by rows, that can gain and lose a variable."""

import numpy as np
from numba import float32, float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.jit import compiled, helper, inlined, lean, reads
from svr_lab.engine.solvers.compiled.lanes import BYTES, load, multiply_add, store, total, zeros

WIDTH = BYTES // 8


@inlined
def add_multiple(out: Floats, out_first: int, source: Floats, first: int, count: int, factor: float) -> None:
    """Both arrays are flat."""
    whole = count - count % WIDTH
    for t in range(0, whole, WIDTH):
        store(out, out_first + t, multiply_add(load(source, first + t), factor, load(out, out_first + t)))
    for t in range(whole, count):
        out[np.uint64(out_first + t)] += factor * source[np.uint64(first + t)]


@inlined
def dot(a: Floats, a_first: int, b: Floats, b_first: int, count: int) -> float:
    """Both arrays are flat."""
    whole, result = count - count % WIDTH, 0.0
    if whole:
        sums = zeros(a)
        for t in range(0, whole, WIDTH):
            sums = multiply_add(load(a, a_first + t), load(b, b_first + t), sums)
        result = total(sums)
    for t in range(whole, count):
        result += a[np.uint64(a_first + t)] * b[np.uint64(b_first + t)]
    return result


@compiled((reads(float64, 2), reads(int64), reads(float64), float64[::1]))
def add_rows(matrix: Floats, rows: Ints, weights: Floats, out: Floats) -> None:
    """out += Σⱼ weightⱼ matrix[rowⱼ], four rows to a pass."""
    stride, whole, fours = matrix.shape[1], len(out) - len(out) % WIDTH, len(rows) - len(rows) % 4
    for j in range(0, fours, 4):
        a, b, c, d = rows[j], rows[j + 1], rows[j + 2], rows[j + 3]
        p, q, r, s = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
        for t in range(0, whole, WIDTH):
            sums = multiply_add(load(matrix, a * stride + t), p, load(out, t))
            sums = multiply_add(load(matrix, b * stride + t), q, sums)
            sums = multiply_add(load(matrix, c * stride + t), r, sums)
            store(out, t, multiply_add(load(matrix, d * stride + t), s, sums))
        for t in range(whole, len(out)):
            out[t] += p * matrix[a, t] + q * matrix[b, t] + r * matrix[c, t] + s * matrix[d, t]
    flat = matrix.reshape(-1)
    for j in range(fours, len(rows)):
        add_multiple(out, 0, flat, rows[j] * stride, len(out), weights[j])


@compiled(*((reads(float64, 2), reads(int64), dtype[:, ::1]) for dtype in (float32, float64)))
def gather(matrix: Floats, rows: Ints, out: Floats) -> None:
    """out ← these rows and columns of the matrix, padded with zeros."""
    for i in range(len(rows)):
        for j in range(len(rows)):
            out[i, j] = matrix[np.uint64(rows[i]), np.uint64(rows[j])]
        for j in range(len(rows), out.shape[1]):
            out[i, j] = 0


@lean
def eliminate(lower: Floats, panel: Floats, done: int, count: int) -> None:
    """Forward substitution on a panel of WIDTH columns, from row `done` up to `count`, two rows to a pass."""
    for k in range(done, count, 2):
        second = min(k + 1, count - 1)
        a = b = zeros(panel)
        for j in range(k):
            solved = load(panel, j * WIDTH)
            a, b = multiply_add(solved, lower[k, j], a), multiply_add(solved, lower[second, j], b)
        a = (load(panel, k * WIDTH) - a) / lower[k, k]
        store(panel, k * WIDTH, a)
        if second > k:
            b = load(panel, second * WIDTH) - multiply_add(a, lower[second, k], b)
            store(panel, second * WIDTH, b / lower[second, second])


@helper
def factorise(factor: Floats, size: int, floors: Floats, stop: Ints) -> None:
    """Turn the matrix in the padded `factor` into R, with Rᵀ left below it. No pivot falls under its floor."""
    stride = factor.shape[1]
    panel = np.empty((size, WIDTH))
    for first in range(0, size, WIDTH):
        if stop[0]:
            return
        last = min(first + WIDTH, size)
        for k in range(last):
            store(panel, k * WIDTH, load(factor, k * stride + first))
        eliminate(factor, panel, 0, first)
        for k in range(first, last):
            sums = zeros(panel)
            for j in range(k):
                factor[k, j] = panel[j, k - first]
                sums = multiply_add(load(panel, j * WIDTH), panel[j, k - first], sums)
            store(panel, k * WIDTH, load(panel, k * WIDTH) - sums)
            pivot = np.sqrt(max(panel[k, k - first], floors[k]))
            store(panel, k * WIDTH, load(panel, k * WIDTH) / pivot)
            factor[k, k] = panel[k, k - first] = pivot
        for k in range(last):
            for column in range(max(k, first), last):
                factor[k, column] = panel[k, column - first]


@lean
def forward(factor: Floats, size: int, vector: Floats) -> None:
    """vector ← R⁻ᵀ vector."""
    flat, stride = factor.reshape(-1), factor.shape[1]
    for k in range(size):
        vector[k] /= factor[k, k]
        add_multiple(vector, k + 1, flat, k * stride + k + 1, size - k - 1, -vector[k])


@lean
def backward(factor: Floats, size: int, vector: Floats) -> None:
    """vector ← R⁻¹ vector."""
    flat, stride = factor.reshape(-1), factor.shape[1]
    for k in range(size - 1, -1, -1):
        vector[k] = (vector[k] - dot(flat, k * stride + k + 1, vector, k + 1, size - k - 1)) / factor[k, k]


@lean
def append(factor: Floats, size: int, column: Floats, floor: float, solved: Floats) -> None:
    """Add a variable, whose matrix entries are `column`. Each line of `solved` is some R⁻ᵀv, with v's new entry."""
    forward(factor, size, column)
    factor[size, size] = np.sqrt(max(column[size] - dot(column, 0, column, 0, size), floor))
    for k in range(size):
        factor[k, size] = column[k]
    for line in range(len(solved)):
        solved[line, size] = (solved[line, size] - dot(solved[line], 0, column, 0, size)) / factor[size, size]


@lean
def remove(factor: Floats, size: int, place: int, solved: Floats) -> None:
    """Take a variable out, and rotate R and the lines of `solved` back into shape."""
    stride = factor.shape[1]
    for k in range(size):
        first = max(place, k - 1)
        whole = size - 1 - (size - 1 - first) % WIDTH
        for t in range(first, whole, WIDTH):
            store(factor, k * stride + t, load(factor, k * stride + t + 1))
        for t in range(whole, size - 1):
            factor[k, t] = factor[k, t + 1]
        if k > place:
            length = np.sqrt(factor[k - 1, first] ** 2 + factor[k, first] ** 2)
            cos, sin = factor[k - 1, first] / length, factor[k, first] / length
            for t in range(first, whole, WIDTH):
                upper, lower = load(factor, first * stride + t), load(factor, k * stride + t)
                store(factor, first * stride + t, multiply_add(upper, cos, lower * sin))
                store(factor, k * stride + t, multiply_add(lower, cos, upper * -sin))
            for t in range(whole, size - 1):
                a, b = factor[first, t], factor[k, t]
                factor[first, t], factor[k, t] = cos * a + sin * b, cos * b - sin * a
            for line in range(len(solved)):
                a, b = solved[line, first], solved[line, k]
                solved[line, first], solved[line, k] = cos * a + sin * b, cos * b - sin * a
