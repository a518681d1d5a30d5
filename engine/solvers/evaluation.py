"""Kernel matrices and sums of kernels at full speed, in the precision of the rows that they are given."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.kernel_sums import evaluator
from svr_lab.engine.solvers.compiled.kernel_tiles import Layout, layout_of
from svr_lab.engine.solvers.compiled.lanes import BYTES, PADDING
from svr_lab.engine.solvers.shortcuts import add_shortcuts, tiles
from svr_lab.engine.solvers.threads import board_for

# A symmetric sum is made in this many parts and one more for so many rows, whatever the number of threads.
OWN_PARTS, ROWS_PER_PART, MOST_PARTS = 6, 500, 32
_ALL, _NO_WEIGHTS, _NO_SUMS = np.empty(0, np.int64), np.empty(0), np.empty((0, 0))
_NO_MATRIX = {size: np.empty((0, 0), f"f{size}") for size in (4, 8)}


def padded_matrix(
    kernel: Kernel, sources: Floats, targets: Floats, progress: Progress, room: Floats | None = None
) -> Floats:
    """k(sourceⱼ, targetᵢ) at [j, i], in rows that are padded with finite values for the compiled loops."""
    out = padded(len(sources), len(targets), sources.dtype, room)
    if kernel.has_basis:
        out[:, len(targets) :] = 0
        for some, piece in tiles(sources, targets, progress):
            out[some, piece] = kernel.matrix(sources[some], targets[piece])
    elif len(sources) and len(targets):
        layout = layout_of(kernel, sources.shape[1], False)
        board = board_for(layout.nanoseconds * out.nbytes)
        job = (sources, _NO_WEIGHTS, targets, _ALL, sources is targets, _NO_SUMS, out)
        evaluator(sources.itemsize)(board, layout.form, *job, progress.stop_flag)
        progress.check()
    return out


def add_sums(
    kernel: Kernel,
    sources: Floats,
    weights: Floats,
    targets: Floats,
    out: Floats,
    progress: Progress,
    less_peak: bool = False,
    among: Ints | None = None,
) -> None:
    """outᵢ += Σⱼ weightⱼ k(sourceⱼ, targetᵢ), for all targets or those `among` them.

    With `less_peak`, the kernel's constant part is summed by itself.
    """
    if rest := add_shortcuts(kernel, sources, weights, targets, out, progress, less_peak, among):
        layout = layout_of(rest, sources.shape[1], less_peak)
        order = _by_labels(layout, sources)
        _add_tiled(layout, sources[order], weights[order], targets, among, out[None], progress)
        if less_peak:
            out[slice(None) if among is None else among] += layout.peak * math.fsum(weights)


def add_own_sums(kernel: Kernel, x: Floats, rows: Ints, weights: Floats, out: Floats, progress: Progress) -> None:
    """The same where the sources are some `rows` of the targets. Symmetry saves half the work among those."""
    sources = x.take(rows, axis=0)
    if rest := add_shortcuts(kernel, sources, weights, x, out, progress):
        layout = layout_of(rest, x.shape[1], False)
        order = _by_labels(layout, sources)
        sources, weights = sources[order], weights[order]
        parts = np.zeros((min(OWN_PARTS + len(rows) // ROWS_PER_PART, MOST_PARTS), len(rows)))
        _add_tiled(layout, sources, weights, x, all_but(rows, len(x)), out[None], progress)
        _add_tiled(layout, sources, weights, sources, None, parts, progress)
        out[rows[order]] += parts.sum(axis=0)


def all_but(rows: Ints, count: int) -> Ints:
    left_out = np.zeros(count, bool)
    left_out[rows] = True
    return (~left_out).nonzero()[0]


def padded(rows: int, columns: int, dtype: np.dtype, room: Floats | None = None) -> Floats:
    """An empty matrix whose rows start on cache lines, an odd number of tiles apart so that they don't collide.

    It is laid in `room` if that suits, since fresh memory costs more than the kernel values that fill it.
    """
    stride = (-(-columns // PADDING) | 1) * PADDING
    size = rows * stride + PADDING
    memory = room if room is not None and room.dtype == dtype and len(room) >= size else np.empty(size, dtype)
    first = -memory.ctypes.data % BYTES // memory.itemsize
    return memory[first : first + rows * stride].reshape(rows, stride)


def _by_labels(layout: Layout, sources: Floats) -> Ints | slice:
    return np.lexsort(sources.T[layout.labels]) if layout.labels else slice(None)


def _add_tiled(
    layout: Layout,
    sources: Floats,
    weights: Floats,
    targets: Floats,
    among: Ints | None,
    parts: Floats,
    progress: Progress,
) -> None:
    if values := len(sources) * len(targets if among is None else among):
        board, matrix = board_for(layout.nanoseconds * sources.itemsize * values), _NO_MATRIX[sources.itemsize]
        job = (sources, weights, targets, _ALL if among is None else among, len(parts) > 1, parts, matrix)
        evaluator(sources.itemsize)(board, layout.form, *job, progress.stop_flag)
        progress.check()
