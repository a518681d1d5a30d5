"""Kernel matrices and sums of kernels at full speed, in the precision of the rows that they are given."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress
from engine.solvers.compiled import kernel_sums
from engine.solvers.compiled.lanes import BYTES, PADDING
from engine.solvers.kernels import Kernel
from engine.solvers.threads import share

KINDS = {
    "rbf": kernel_sums.RBF,
    "matern32": kernel_sums.MATERN32,
    "matern52": kernel_sums.MATERN52,
    "laplacian": kernel_sums.LAPLACIAN,
    "poly": kernel_sums.POLY,
}
# The spline kernel is made by numpy, about this many values at a time.
SPLINE_PIECE = 2**17
OWN_PARTS = 24


def padded_matrix(kernel: Kernel, sources: Floats, targets: Floats, progress: Progress) -> Floats:
    """k(sourceⱼ, targetᵢ) at [j, i], in rows that are padded with finite values for the compiled loops."""
    out = padded(len(sources), len(targets), sources.dtype)
    if kernel.name == "spline":
        out[:, len(targets) :] = 0
        for piece in _pieces(kernel, sources, targets, progress):
            out[:, piece] = kernel.matrix(sources, targets[piece])
    else:
        cost = nanoseconds(sources) * len(sources) * len(targets)
        share(kernel_sums.fill_matrix, _form(kernel), sources, targets, out, nanoseconds=cost, progress=progress)
    return out


def add_sums(
    kernel: Kernel, sources: Floats, weights: Floats, targets: Floats, out: Floats, progress: Progress
) -> None:
    """outᵢ += Σⱼ weightⱼ k(sourceⱼ, targetᵢ)."""
    if kernel.name == "linear":
        out += targets @ (weights @ sources)
    elif kernel.name == "spline":
        for piece in _pieces(kernel, sources, targets, progress):
            out[piece] += weights @ kernel.matrix(sources, targets[piece])
    else:
        job = (_form(kernel), sources, weights.astype(sources.dtype, copy=False), targets, out)
        cost = nanoseconds(sources) * len(sources) * len(targets)
        share(kernel_sums.add_sums, *job, nanoseconds=cost, progress=progress)


def own_sums(kernel: Kernel, rows: Floats, weights: Floats, progress: Progress) -> Floats:
    """Σⱼ weightⱼ k(rowⱼ, rowᵢ) in double precision, for a kernel of distances. Symmetry saves half the work."""
    parts, cost = np.zeros((OWN_PARTS, len(rows))), nanoseconds(rows) * len(rows) ** 2 / 2
    share(kernel_sums.add_own_sums, _form(kernel), rows, weights, parts, nanoseconds=cost, progress=progress)
    return parts.sum(axis=0)


def nanoseconds(rows: Floats) -> float:
    """Roughly what one kernel value costs. Choices rest on estimates, not on a clock, so that fits repeat exactly."""
    return rows.itemsize * (0.04 + 0.0025 * rows.shape[1])


def padded(rows: int, columns: int, dtype: np.dtype) -> Floats:
    """An empty matrix whose rows start on cache lines, an odd number of tiles apart so that they don't collide."""
    stride = (-(-columns // PADDING) | 1) * PADDING
    memory = np.empty(rows * stride + PADDING, dtype)
    first = -memory.ctypes.data % BYTES // memory.itemsize
    return memory[first : first + rows * stride].reshape(rows, stride)


def _form(kernel: Kernel) -> kernel_sums.Form:
    if kernel.name == "linear":
        return kernel_sums.POLY, 1.0, 0.0, 1
    return KINDS[kernel.name], float(kernel.gamma), float(kernel.coef0), int(kernel.degree)


def _pieces(kernel: Kernel, sources: Floats, targets: Floats, progress: Progress) -> Iterator[slice]:
    step = max(SPLINE_PIECE // (len(sources) + kernel.knots + 1), 64)
    for first in range(0, len(targets), step):
        progress.check()
        yield slice(first, min(first + step, len(targets)))
