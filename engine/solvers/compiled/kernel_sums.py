"""Kernel values, made in the first-level cache as they are needed. That is as fast as reading a stored matrix.

Threads share a job by claiming tiles of targets from a counter. One thread makes the whole of each sum,
always in the same order, so results don't depend on the number of threads.
"""

import math

import numpy as np
from numba import float32, float64, int64, types

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.jit import FLAG, compiled, helper, inlined, reads
from svr_lab.engine.solvers.compiled.lanes import (
    claim,
    exp2,
    larger,
    load,
    multiply_add,
    root,
    store,
    total,
    width,
    zeros,
)

# SPLINE is the one with infinitely many knots, on inputs that are already mapped to [0, 1].
RBF, MATERN32, MATERN52, LAPLACIAN, POLY, SPLINE = range(6)
LOG2_E = math.log2(math.e)
# How many sources meet a tile at a time. Sums then move to double precision, which keeps rounding small.
RUN = 64
# |x − z|² takes half the time as |x|² + |z|² − 2x·z, but loses digits where the scaled |z|² is above this.
NEAR_ORIGIN = 24.0

# Which kernel, γ, coef0 and the degree.
Form = tuple[int, float, float, int]
FORM = types.Tuple((int64, float64, float64, int64))


@inlined
def _rate(form: Form) -> float:
    """What turns a distance or a dot product into the argument of the kernel's profile."""
    kind, gamma = form[0], form[1]
    return gamma * (1.0 if kind == POLY else 6.0 if kind == MATERN32 else 10.0 if kind == MATERN52 else -LOG2_E)


@helper
def _squares(form: Form, sources: Floats) -> Floats:
    squares = np.zeros(len(sources), sources.dtype)
    if form[0] <= MATERN52:
        for j in range(len(sources)):
            square = 0.0
            for k in range(sources.shape[1]):
                square += sources[j, k] * sources[j, k]
            squares[j] = square * _rate(form)
    return squares


@helper
def _fill_tile(form: Form, targets: Floats, first: int, tile: Floats) -> bool:
    """Lay targets side by side, over a last line to start sums from. Says whether they are set for dot products."""
    inputs, rate = targets.shape[1], _rate(form)
    near = form[0] <= MATERN52 and inputs > 2
    for lane in range(tile.shape[1]):
        row, square = min(first + lane, len(targets) - 1), 0.0
        for k in range(inputs):
            tile[k, lane] = targets[row, k]
            square += targets[row, k] * targets[row, k]
        tile[inputs, lane] = form[2] if form[0] == POLY else square * rate
        near &= abs(square * rate) < NEAR_ORIGIN
    if near or form[0] == POLY:
        for k in range(inputs):
            store(tile, k * width(tile), load(tile, k * width(tile)) * (-2 * rate if near else rate))
    return near or form[0] == POLY


@inlined
def _arguments(
    form: Form, sources: Floats, squares: Floats, first: int, count: int, tile: Floats, dotted: bool, values: Floats
) -> None:
    """Two sources at once keep the pipeline full."""
    inputs, lanes, rate = sources.shape[1], width(tile), _rate(form)
    for j in range(0, count, 2):
        one, other = np.uint64(first + j), np.uint64(first + min(j + 1, count - 1))
        a = b = zeros(tile)
        if dotted:
            a, b = load(tile, inputs * lanes) + squares[one], load(tile, inputs * lanes) + squares[other]
            for k in range(inputs):
                z = load(tile, k * lanes)
                a, b = multiply_add(z, sources[one, k], a), multiply_add(z, sources[other, k], b)
        elif form[0] == LAPLACIAN:
            for k in range(inputs):
                z = load(tile, k * lanes)
                a, b = a + abs(z - sources[one, k]), b + abs(z - sources[other, k])
            a, b = a * rate, b * rate
        else:
            for k in range(inputs):
                z = load(tile, k * lanes)
                u, v = z - sources[one, k], z - sources[other, k]
                a, b = multiply_add(u, u, a), multiply_add(v, v, b)
            a, b = a * rate, b * rate
        store(values, j * lanes, a)
        store(values, (j + 1) * lanes, b)


@inlined
def _splines(sources: Floats, first: int, count: int, tile: Floats, values: Floats) -> None:
    for j in range(count):
        value = zeros(tile) + 1
        for k in range(sources.shape[1]):
            x, z = sources[first + j, k], load(tile, k * width(tile))
            m = larger(0 - larger(0 - z, -min(x, 1.0)), 0)  # min(x, z), clipped to [0, 1]
            value = value * (1 + z * x * (1 + m) + m * m * (m * (1 / 3) - (z + x) * 0.5))
        store(values, j * width(tile), value)


@helper
def _values(
    form: Form, sources: Floats, squares: Floats, first: int, count: int, tile: Floats, dotted: bool, values: Floats
) -> None:
    """The kernel between a run of sources and a tile, one line of `values` for each source."""
    kind, lanes = form[0], width(tile)
    if kind == SPLINE:
        _splines(sources, first, count, tile, values)
        return
    _arguments(form, sources, squares, first, count, tile, dotted, values)
    if kind == POLY:
        for t in range(0, count * lanes, lanes):
            value = zeros(tile) + 1
            for _ in range(form[3]):
                value = value * load(values, t)
            store(values, t, value)
    elif kind in (RBF, LAPLACIAN):
        for t in range(0, count * lanes, lanes):
            store(values, t, exp2(load(values, t)))
    else:
        for t in range(0, count * lanes, lanes):
            store(values, t, root(larger(zeros(tile), load(values, t))))
        bend = 0.0 if kind == MATERN32 else 1 / 3
        for t in range(0, count * lanes, lanes):
            r = load(values, t)
            store(values, t, multiply_add(multiply_add(r, bend, 1), r, 1) * exp2(r * -LOG2_E))


@inlined
def _scratch(targets: Floats) -> tuple[Floats, Floats]:
    lanes = width(targets)
    return np.empty((targets.shape[1] + 1, lanes), targets.dtype), np.empty((RUN, lanes), targets.dtype)


@inlined
def _add_run(values: Floats, weights: Floats, run: int, count: int, out: Floats, first: int) -> None:
    """Add the weighted lines of `values`, which is used up, to the tile's part of `out`."""
    a = b = zeros(values)
    for j in range(0, count - 1, 2):
        a = multiply_add(load(values, j * width(values)), weights[np.uint64(run + j)], a)
        b = multiply_add(load(values, (j + 1) * width(values)), weights[np.uint64(run + j + 1)], b)
    if count % 2:
        a = multiply_add(load(values, (count - 1) * width(values)), weights[run + count - 1], a)
    store(values, 0, a + b)
    for lane in range(min(width(values), len(out) - first)):
        out[np.uint64(first + lane)] += values[0, lane]


@compiled(*[(FORM, reads(f, 2), reads(f), reads(f, 2), float64[::1], int64[::1], FLAG) for f in (float32, float64)])
def add_sums(
    form: Form, sources: Floats, weights: Floats, targets: Floats, out: Floats, counter: Ints, stop: Ints
) -> None:
    """outᵢ += Σⱼ weightⱼ k(sourceⱼ, targetᵢ)."""
    (tile, values), squares = _scratch(targets), _squares(form, sources)
    sums = np.empty(width(targets))
    while True:
        first = claim(counter) * width(targets)
        if first >= len(targets) or stop[0]:
            return
        dotted = _fill_tile(form, targets, first, tile)
        sums[:] = 0
        for run in range(0, len(sources), RUN):
            count = min(RUN, len(sources) - run)
            _values(form, sources, squares, run, count, tile, dotted, values)
            _add_run(values, weights, run, count, sums, 0)
        for lane in range(min(len(sums), len(out) - first)):
            out[first + lane] += sums[lane]


@compiled((FORM, reads(float64, 2), reads(float64), float64[:, ::1], int64[::1], FLAG))
def add_own_sums(form: Form, rows: Floats, weights: Floats, parts: Floats, counter: Ints, stop: Ints) -> None:
    """The same sums of rows at themselves, with each value made once. The lines of `parts` add up to them."""
    (tile, values), squares, lanes = _scratch(rows), _squares(form, rows), width(rows)
    while True:
        part = claim(counter)
        if part >= len(parts):
            return
        out = parts[part]
        for first in range(part * lanes, len(rows), len(parts) * lanes):
            if stop[0]:
                return
            dotted, last = _fill_tile(form, rows, first, tile), min(first + lanes, len(rows))
            for lane in range(lanes):
                values[0, lane] = weights[first + lane] if first + lane < last else 0.0
            own = load(values, 0)
            for run in range(0, last, RUN):
                count = min(RUN, last - run)
                _values(form, rows, squares, run, count, tile, dotted, values)
                for j in range(min(count, first - run)):
                    out[np.uint64(run + j)] += total(load(values, j * lanes) * own)
                _add_run(values, weights, run, count, out, first)


@compiled(*[(FORM, reads(f, 2), reads(f, 2), f[:, ::1], int64[::1], FLAG) for f in (float32, float64)])
def fill_matrix(form: Form, sources: Floats, targets: Floats, out: Floats, counter: Ints, stop: Ints) -> None:
    """out[j, i] = k(sourceⱼ, targetᵢ). The rows of `out` are padded, and the padding repeats the last target."""
    (tile, values), squares = _scratch(targets), _squares(form, sources)
    stride, lanes = out.shape[1], width(targets)
    # Threads claim rows of a tall matrix, so that each writes its own memory, and columns of a wide one.
    height, span = (2 * RUN, stride) if len(sources) >= 4 * RUN else (max(len(sources), 1), lanes)
    across = stride // span
    while True:
        piece = claim(counter)
        top = piece // across * height
        if top >= len(sources) or stop[0]:
            return
        for first in range(piece % across * span, (piece % across + 1) * span, lanes):
            dotted = _fill_tile(form, targets, first, tile)
            for run in range(top, min(top + height, len(sources)), RUN):
                count = min(RUN, len(sources) - run)
                _values(form, sources, squares, run, count, tile, dotted, values)
                for j in range(count):
                    store(out, (run + j) * stride + first, load(values, j * lanes))
