"""Kernel values, made in registers as they are needed. That is as fast as reading them from a stored matrix.

Threads share a job by claiming tiles of targets from a counter. One thread makes the whole of each result,
always in the same order, so results don't depend on the number of threads.
"""

import math
from typing import Any

import numpy as np
from numba import float32, float64, int64, types

from engine.arrays import Floats, Ints
from engine.solvers.compiled.jit import FLAG, compiled, inlined, reads
from engine.solvers.compiled.lanes import claim, exp2, load, multiply_add, root, store, width, zeros

RBF, MATERN32, MATERN52, LAPLACIAN, POLY = range(5)
LOG2_E = math.log2(math.e)
# Sums move to double precision after this many terms, which keeps single-precision rounding small.
RUN = 64

# Which kernel, γ, coef0 and the degree.
Form = tuple[int, float, float, int]
FORM = types.Tuple((int64, float64, float64, int64))


@inlined
def _profile(form: Form, measure: Any) -> Any:
    kind, gamma, coef0, degree = form
    if kind == POLY:
        base, value = multiply_add(measure, gamma, coef0), measure * 0 + 1
        for _ in range(degree):
            value = value * base
        return value
    if kind in (RBF, LAPLACIAN):
        return exp2(measure * (-gamma * LOG2_E))
    r = root(measure * ((6 if kind == MATERN32 else 10) * gamma))
    return multiply_add(multiply_add(r, 0 if kind == MATERN32 else 1 / 3, 1), r, 1) * exp2(r * -LOG2_E)


@inlined
def _measures(kind: int, sources: Floats, first: int, second: int, tile: Floats) -> tuple[Any, Any]:
    """The distances or dot products of two sources with a tile of targets. Two at once keep the pipeline full."""
    a = b = zeros(tile)
    one, other = np.uint64(first), np.uint64(second)
    if kind == POLY:
        for k in range(len(tile)):
            z = load(tile, k * width(tile))
            a, b = multiply_add(z, sources[one, k], a), multiply_add(z, sources[other, k], b)
    elif kind == LAPLACIAN:
        for k in range(len(tile)):
            z = load(tile, k * width(tile))
            a, b = a + abs(z - sources[one, k]), b + abs(z - sources[other, k])
    else:
        for k in range(len(tile)):
            z = load(tile, k * width(tile))
            u, v = z - sources[one, k], z - sources[other, k]
            a, b = multiply_add(u, u, a), multiply_add(v, v, b)
    return a, b


@inlined
def _fill_tile(targets: Floats, first: int, tile: Floats) -> int:
    count = min(width(tile), len(targets) - first)
    for lane in range(width(tile)):
        for k in range(len(tile)):
            tile[k, lane] = targets[first + min(lane, count - 1), k]
    return count


@compiled(*[(FORM, reads(f, 2), reads(f), reads(f, 2), float64[::1], int64[::1], FLAG) for f in (float32, float64)])
def add_sums(
    form: Form, sources: Floats, weights: Floats, targets: Floats, out: Floats, counter: Ints, stop: Ints
) -> None:
    """outᵢ += Σⱼ weightⱼ k(sourceⱼ, targetᵢ)."""
    tile = np.empty((targets.shape[1], width(targets)), targets.dtype)
    sums = np.empty(width(targets), targets.dtype)
    last = len(sources) - 1
    while not stop[0]:
        first = claim(counter) * width(targets)
        if first >= len(targets):
            return
        count = _fill_tile(targets, first, tile)
        for run in range(0, len(sources), RUN):
            partial = zeros(tile)
            for j in range(run, min(run + RUN, len(sources)), 2):
                a, b = _measures(form[0], sources, j, min(j + 1, last), tile)
                partial = multiply_add(_profile(form, a), weights[j], partial)
                if j < last:
                    partial = multiply_add(_profile(form, b), weights[j + 1], partial)
            store(sums, 0, partial)
            for lane in range(count):
                out[np.uint64(first + lane)] += sums[lane]


@compiled(*[(FORM, reads(f, 2), reads(f, 2), f[:, ::1], int64[::1], FLAG) for f in (float32, float64)])
def fill_matrix(form: Form, sources: Floats, targets: Floats, out: Floats, counter: Ints, stop: Ints) -> None:
    """out[j, i] = k(sourceⱼ, targetᵢ). The rows of `out` are padded, and the padding repeats the last target."""
    tile = np.empty((targets.shape[1], width(targets)), targets.dtype)
    stride = out.shape[1]
    while not stop[0]:
        first = claim(counter) * width(targets)
        if first >= stride:
            return
        _fill_tile(targets, first, tile)
        for j in range(0, len(sources), 2):
            second = min(j + 1, len(sources) - 1)
            a, b = _measures(form[0], sources, j, second, tile)
            store(out, j * stride + first, _profile(form, a))
            store(out, second * stride + first, _profile(form, b))
