"""Kernel values, made in the first-level cache as they are needed. That is as fast as reading a stored matrix.

Threads share a job by claiming tiles of targets from a counter. One thread makes the whole of each sum,
always in the same order, so results don't depend on the number of threads.
"""

from functools import cache

import numpy as np
from numba import boolean, float32, float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.crew import BOARD, claim, shared
from svr_lab.engine.solvers.compiled.jit import FLAG, Compiled, compiled, inlined, reads
from svr_lab.engine.solvers.compiled.kernel_tiles import FORM, RUN, Form, fill_tile, lay_sources, tile_values
from svr_lab.engine.solvers.compiled.lanes import load, multiply_add, store, store_transposed, total, width, zeros


@inlined
def _add_run(values: Floats, weights: Floats, run: int, count: int, sums: Floats) -> None:
    """Add up the weighted lines of `values`, which is used up."""
    a = b = zeros(values)
    for j in range(0, count - 1, 2):
        a = multiply_add(load(values, j * width(values)), weights[np.uint64(run + j)], a)
        b = multiply_add(load(values, (j + 1) * width(values)), weights[np.uint64(run + j + 1)], b)
    if count % 2:
        a = multiply_add(load(values, (count - 1) * width(values)), weights[run + count - 1], a)
    store(values, 0, a + b)
    for lane in range(width(values)):
        sums[lane] += values[0, lane]


@inlined
def _store_run(values: Floats, run: int, count: int, first: int, mirrored: bool, matrix: Floats) -> None:
    """Targets that are `mirrored` are sources too, and get the earlier sources' values along their own rows."""
    for j in range(count):
        store(matrix, (run + j) * matrix.shape[1] + first, load(values, j * width(values)))
    for j in range(0, min(count, first - run) if mirrored else 0, width(values)):
        store_transposed(matrix, first, run + j, values, j)


@shared
def _evaluate(
    form: Form,
    sources: Floats,
    weights: Floats,
    targets: Floats,
    among: Ints,
    symmetric: bool,
    parts: Floats,
    matrix: Floats,
    counter: Ints,
    stop: Ints,
) -> None:
    lanes, terms, columns = width(targets), len(form[0]), len(form[2])
    laid, own_parts, lines = lay_sources(form, sources, weights)
    tile, blocks = np.empty((columns + terms + 1, lanes), targets.dtype), np.empty((3 * RUN, lanes), targets.dtype)
    near, sums = np.empty(terms, np.int64), np.empty(lanes)
    wanted = len(among) or len(targets)
    tiles = matrix.shape[1] // lanes if len(matrix) else (wanted + lanes - 1) // lanes
    pieces = len(parts) if len(parts) > 1 else tiles
    while True:
        piece = claim(counter)
        if piece >= pieces:
            return
        part = piece if len(parts) > 1 else 0
        # Under symmetry the last tiles are the longest, so they go first.
        for first in range((tiles - 1 - piece) * lanes, -1, -pieces * lanes):
            if stop[0]:
                return
            fill_tile(form, targets, among, first, tile, near)
            filled = min(lanes, wanted - first)
            for lane in range(lanes):
                sums[lane] = 0
                tile[columns + terms, lane] = (
                    weights[first + lane] if symmetric and len(parts) and lane < filled else 0.0
                )
            last = first + filled if symmetric else len(sources)
            for run in range(0, last, RUN):
                count = min(RUN, last - run)
                tile_values(form, laid, own_parts, lines, run, count, tile, near, blocks)
                if len(matrix):
                    _store_run(blocks, run, count, first, symmetric and filled > 0, matrix)
                    continue
                for j in range(min(count, first - run) if symmetric else 0):
                    parts[part, np.uint64(run + j)] += total(
                        load(blocks, j * lanes) * load(tile, (columns + terms) * lanes)
                    )
                _add_run(blocks, own_parts[terms], run, count, sums)
            for lane in range(filled if len(parts) else 0):
                parts[part, among[first + lane] if len(among) else first + lane] += sums[lane]


def _enter(
    board: Ints,
    form: Form,
    sources: Floats,
    weights: Floats,
    targets: Floats,
    among: Ints,
    symmetric: bool,
    parts: Floats,
    matrix: Floats,
    stop: Ints,
) -> None:
    """Either fill the padded `matrix` with k(sourceⱼ, targetᵢ) at [j, i], or add Σⱼ weightⱼ k(sourceⱼ, targetᵢ) to
    `parts`, for the targets `among` these, or for all if it is empty. The other one has no rows.

    If it is `symmetric`, the sources are the targets, and each value is made once. Sums then need several lines of
    `parts`, which add up to them.
    """
    counter = np.empty(1, np.int64)
    counter[0] = 0
    _evaluate(board, form, sources, weights, targets, among, symmetric, parts, matrix, counter, stop)
    if counter[0] == 0:  # no thread got as far as a claim, and a shared loop can't raise
        raise MemoryError


@cache
def evaluator(itemsize: int) -> Compiled:
    """For rows in one precision. A small fit never needs single precision, so each is compiled when first asked for."""
    f = float32 if itemsize == 4 else float64
    sums, matrix = float64[:, ::1], f[:, ::1]
    return compiled((BOARD, FORM, reads(f, 2), reads(float64), reads(f, 2), reads(int64), boolean, sums, matrix, FLAG))(
        _enter
    )
