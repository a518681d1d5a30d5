"""Kernel values, made in the first-level cache as they are needed. That is as fast as reading a stored matrix.

Threads share a job by claiming tiles of targets from a counter. One thread makes the whole of each sum,
always in the same order, so results don't depend on the number of threads.
"""

import numpy as np
from numba import float32, float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.jit import FLAG, compiled, inlined, reads
from svr_lab.engine.solvers.compiled.kernel_tiles import (
    FORM,
    RUN,
    Form,
    fill_tile,
    scratch,
    source_squares,
    tile_values,
)
from svr_lab.engine.solvers.compiled.lanes import claim, load, multiply_add, store, total, width, zeros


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
    (tile, dotted, blocks), squares = scratch(form, targets), source_squares(form, sources)
    values = blocks[0]
    sums = np.empty(width(targets))
    while True:
        first = claim(counter) * width(targets)
        if first >= len(targets) or stop[0]:
            return
        fill_tile(form, targets, first, tile, dotted)
        sums[:] = 0
        for run in range(0, len(sources), RUN):
            count = min(RUN, len(sources) - run)
            tile_values(form, sources, squares, run, count, tile, dotted, blocks)
            _add_run(values, weights, run, count, sums, 0)
        for lane in range(min(len(sums), len(out) - first)):
            out[first + lane] += sums[lane]


@compiled((FORM, reads(float64, 2), reads(float64), float64[:, ::1], int64[::1], FLAG))
def add_own_sums(form: Form, rows: Floats, weights: Floats, parts: Floats, counter: Ints, stop: Ints) -> None:
    """The same sums of rows at themselves, with each value made once. The lines of `parts` add up to them."""
    (tile, dotted, blocks), squares = scratch(form, rows), source_squares(form, rows)
    values, lanes = blocks[0], width(rows)
    while True:
        part = claim(counter)
        if part >= len(parts):
            return
        out = parts[part]
        for first in range(part * lanes, len(rows), len(parts) * lanes):
            if stop[0]:
                return
            fill_tile(form, rows, first, tile, dotted)
            last = min(first + lanes, len(rows))
            for lane in range(lanes):
                values[0, lane] = weights[first + lane] if first + lane < last else 0.0
            own = load(values, 0)
            for run in range(0, last, RUN):
                count = min(RUN, last - run)
                tile_values(form, rows, squares, run, count, tile, dotted, blocks)
                for j in range(min(count, first - run)):
                    out[np.uint64(run + j)] += total(load(values, j * lanes) * own)
                _add_run(values, weights, run, count, out, first)


@compiled(*[(FORM, reads(f, 2), reads(f, 2), f[:, ::1], int64[::1], FLAG) for f in (float32, float64)])
def fill_matrix(form: Form, sources: Floats, targets: Floats, out: Floats, counter: Ints, stop: Ints) -> None:
    """out[j, i] = k(sourceⱼ, targetᵢ). The rows of `out` are padded, and the padding repeats the last target."""
    (tile, dotted, blocks), squares = scratch(form, targets), source_squares(form, sources)
    values = blocks[0]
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
            fill_tile(form, targets, first, tile, dotted)
            for run in range(top, min(top + height, len(sources)), RUN):
                count = min(RUN, len(sources) - run)
                tile_values(form, sources, squares, run, count, tile, dotted, blocks)
                for j in range(count):
                    store(out, (run + j) * stride + first, load(values, j * lanes))
