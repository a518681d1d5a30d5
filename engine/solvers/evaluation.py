"""Kernel matrices and sums of kernels at full speed, in the precision of the rows that they are given."""

import math
from collections.abc import Iterator

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled import kernel_sums
from svr_lab.engine.solvers.compiled.lanes import BYTES, PADDING
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.solvers.limits import EXACT_ROWS
from svr_lab.engine.solvers.threads import share

KINDS = {
    "rbf": kernel_sums.RBF,
    "matern32": kernel_sums.MATERN32,
    "matern52": kernel_sums.MATERN52,
    "laplacian": kernel_sums.LAPLACIAN,
    "poly": kernel_sums.POLY,
    "spline": kernel_sums.SPLINE,
}
# The spline kernel with finitely many knots is made by numpy, in squares of this side.
SPLINE_TILE = 640
# A symmetric sum is made in this many parts, whatever the number of threads.
OWN_PARTS = 24


def padded_matrix(
    kernel: Kernel, sources: Floats, targets: Floats, progress: Progress, room: Floats | None = None
) -> Floats:
    """k(sourceⱼ, targetᵢ) at [j, i], in rows that are padded with finite values for the compiled loops."""
    out = padded(len(sources), len(targets), sources.dtype, room)
    if kernel.has_knots:
        out[:, len(targets) :] = 0
        for some, piece in _tiles(sources, targets, progress):
            out[some, piece] = kernel.matrix(sources[some], targets[piece])
    else:
        cost = nanoseconds(sources) * len(sources) * len(targets)
        job = (_form(kernel), _mapped(kernel, sources), _mapped(kernel, targets), out)
        share(kernel_sums.fill_matrix, *job, nanoseconds=cost, progress=progress)
    return out


def add_sums(
    kernel: Kernel, sources: Floats, weights: Floats, targets: Floats, out: Floats, progress: Progress
) -> None:
    """outᵢ += Σⱼ weightⱼ k(sourceⱼ, targetᵢ)."""
    if kernel.name == "linear":
        out += targets @ (weights @ sources)
    elif kernel.has_knots:
        for some, piece in _tiles(sources, targets, progress):
            out[piece] += weights[some] @ kernel.matrix(sources[some], targets[piece])
    elif sums_along_a_line(kernel, sources) and min(len(sources), len(targets)) > EXACT_ROWS:
        _add_along_line(kernel, sources[:, 0].astype(float), weights, targets[:, 0].astype(float), out)
        progress.check()
    else:
        weights = weights.astype(sources.dtype, copy=False)
        job = (_form(kernel), _mapped(kernel, sources), weights, _mapped(kernel, targets), out)
        cost = nanoseconds(sources) * len(sources) * len(targets)
        share(kernel_sums.add_sums, *job, nanoseconds=cost, progress=progress)


def sums_along_a_line(kernel: Kernel, rows: Floats) -> bool:
    return rows.shape[1] == 1 and kernel.name in ("matern32", "matern52", "laplacian")


def own_sums(kernel: Kernel, rows: Floats, weights: Floats, progress: Progress) -> Floats:
    """Σⱼ weightⱼ k(rowⱼ, rowᵢ) in double precision. Symmetry saves half the work."""
    parts, cost = np.zeros((OWN_PARTS, len(rows))), nanoseconds(rows) * len(rows) ** 2 / 2
    job = (_form(kernel), _mapped(kernel, rows), weights, parts)
    share(kernel_sums.add_own_sums, *job, nanoseconds=cost, progress=progress)
    return parts.sum(axis=0)


def nanoseconds(rows: Floats) -> float:
    """Roughly what one kernel value costs. Choices rest on estimates, not on a clock, so that fits repeat exactly."""
    return rows.itemsize * (0.04 + 0.0025 * rows.shape[1])


def padded(rows: int, columns: int, dtype: np.dtype, room: Floats | None = None) -> Floats:
    """An empty matrix whose rows start on cache lines, an odd number of tiles apart so that they don't collide.

    It is laid in `room` if that suits, since fresh memory costs more than the kernel values that fill it.
    """
    stride = (-(-columns // PADDING) | 1) * PADDING
    size = rows * stride + PADDING
    memory = room if room is not None and room.dtype == dtype and len(room) >= size else np.empty(size, dtype)
    first = -memory.ctypes.data % BYTES // memory.itemsize
    return memory[first : first + rows * stride].reshape(rows, stride)


def _add_along_line(kernel: Kernel, sources: Floats, weights: Floats, targets: Floats, out: Floats) -> None:
    from svr_lab.engine.solvers.compiled.line_sums import add_side

    shape = {
        "laplacian": (float(kernel.gamma), 0.0, 0.0),
        "matern32": (math.sqrt(6 * kernel.gamma), 1.0, 0.0),
        "matern52": (math.sqrt(10 * kernel.gamma), 1.0, 1 / 3),
    }[kernel.name]
    order = sources.argsort()
    sources, weights = sources[order], weights[order]
    below = sources.searchsorted(targets)
    add_side(sources, weights, targets, below - 1, *shape, out)
    add_side(sources[::-1].copy(), weights[::-1].copy(), targets, len(sources) - below - 1, *shape, out)


def _form(kernel: Kernel) -> kernel_sums.Form:
    if kernel.name == "linear":
        return kernel_sums.POLY, 1.0, 0.0, 1
    return KINDS[kernel.name], float(kernel.gamma), float(kernel.coef0), int(kernel.degree)


def _mapped(kernel: Kernel, rows: Floats) -> Floats:
    if kernel.name != "spline":
        return rows
    low, high = np.array(kernel.spans).T
    return ((rows - low) / (high - low)).astype(rows.dtype, copy=False)


def _tiles(sources: Floats, targets: Floats, progress: Progress) -> Iterator[tuple[slice, slice]]:
    for first in range(0, len(targets), SPLINE_TILE):
        for top in range(0, len(sources), SPLINE_TILE):
            progress.check()
            yield slice(top, top + SPLINE_TILE), slice(first, min(first + SPLINE_TILE, len(targets)))
