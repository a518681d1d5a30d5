"""Kernel matrices and sums of kernels at full speed, in the precision of the rows that they are given."""

import math
from collections.abc import Iterator

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.kernel import Kernel, Term, combined
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.along_a_line import may_separate, separated_sums
from svr_lab.engine.solvers.compiled import kernel_sums
from svr_lab.engine.solvers.compiled.kernel_tiles import layout_of
from svr_lab.engine.solvers.compiled.lanes import BYTES, PADDING
from svr_lab.engine.solvers.limits import EXACT_ROWS
from svr_lab.engine.solvers.threads import share

# A kernel that sums over a basis is made by numpy, in squares of this side.
BASIS_TILE = 640
# A symmetric sum is made in this many parts, whatever the number of threads.
OWN_PARTS = 24


def padded_matrix(
    kernel: Kernel, sources: Floats, targets: Floats, progress: Progress, room: Floats | None = None
) -> Floats:
    """k(sourceⱼ, targetᵢ) at [j, i], in rows that are padded with finite values for the compiled loops."""
    out = padded(len(sources), len(targets), sources.dtype, room)
    if kernel.has_basis:
        out[:, len(targets) :] = 0
        for some, piece in _tiles(sources, targets, progress):
            out[some, piece] = kernel.matrix(sources[some], targets[piece])
    else:
        layout = layout_of(kernel, sources.shape[1], False)
        cost = nanoseconds(kernel, sources) * len(sources) * len(targets)
        job = (layout.form, layout.rows(sources), layout.rows(targets), out)
        share(kernel_sums.fill_matrix, *job, nanoseconds=cost, progress=progress)
    return out


def add_sums(
    kernel: Kernel,
    sources: Floats,
    weights: Floats,
    targets: Floats,
    out: Floats,
    progress: Progress,
    less_peak: bool = False,
) -> None:
    """outᵢ += Σⱼ weightⱼ k(sourceⱼ, targetᵢ). With `less_peak`, the kernel's constant part is summed by itself."""
    rest = []
    for product in kernel.products:
        if _is_linear(product):
            out += product[0].matrix(targets, (weights @ sources)[None])[:, 0]
        elif (
            min(len(sources), len(targets)) > EXACT_ROWS * (20 if less_peak else 1)
            and may_separate(product, sources.shape[1])
            and (sums := separated_sums(product, sources, weights, targets, progress)) is not None
        ):
            out += sums
        elif combined((product,)).has_basis:
            for some, piece in _tiles(sources, targets, progress):
                out[piece] += weights[some] @ combined((product,)).matrix(sources[some], targets[piece])
        else:
            rest.append(product)
    if rest:
        layout = layout_of(kernel := combined(tuple(rest)), sources.shape[1], less_peak)
        job = (layout.form, layout.rows(sources), weights.astype(sources.dtype, copy=False), layout.rows(targets), out)
        cost = nanoseconds(kernel, sources) * len(sources) * len(targets)
        share(kernel_sums.add_sums, *job, nanoseconds=cost, progress=progress)
        if less_peak:
            out += layout.peak * math.fsum(weights)


def has_shortcut(kernel: Kernel, rows: Floats) -> bool:
    """Whether its sums are made in another way than value by value."""
    return (
        kernel.has_basis
        or kernel.is_dot_product
        or all(_is_linear(each) or may_separate(each, rows.shape[1]) for each in kernel.products)
    )


def own_sums(kernel: Kernel, rows: Floats, weights: Floats, progress: Progress) -> Floats:
    """Σⱼ weightⱼ k(rowⱼ, rowᵢ) in double precision. Symmetry saves half the work."""
    parts, cost = np.zeros((OWN_PARTS, len(rows))), nanoseconds(kernel, rows) * len(rows) ** 2 / 2
    layout = layout_of(kernel, rows.shape[1], False)
    share(kernel_sums.add_own_sums, layout.form, layout.rows(rows), weights, parts, nanoseconds=cost, progress=progress)
    return parts.sum(axis=0)


def nanoseconds(kernel: Kernel, rows: Floats) -> float:
    """Roughly what one kernel value costs. Choices rest on estimates, not on a clock, so that fits repeat exactly."""
    return rows.itemsize * sum(0.04 + 0.0025 * term.width(rows.shape[1]) for term in kernel.terms)


def padded(rows: int, columns: int, dtype: np.dtype, room: Floats | None = None) -> Floats:
    """An empty matrix whose rows start on cache lines, an odd number of tiles apart so that they don't collide.

    It is laid in `room` if that suits, since fresh memory costs more than the kernel values that fill it.
    """
    stride = (-(-columns // PADDING) | 1) * PADDING
    size = rows * stride + PADDING
    memory = room if room is not None and room.dtype == dtype and len(room) >= size else np.empty(size, dtype)
    first = -memory.ctypes.data % BYTES // memory.itemsize
    return memory[first : first + rows * stride].reshape(rows, stride)


def _is_linear(product: tuple[Term, ...]) -> bool:
    return len(product) == 1 and isinstance(product[0], Linear)


def _tiles(sources: Floats, targets: Floats, progress: Progress) -> Iterator[tuple[slice, slice]]:
    for first in range(0, len(targets), BASIS_TILE):
        for top in range(0, len(sources), BASIS_TILE):
            progress.check()
            yield slice(top, top + BASIS_TILE), slice(first, min(first + BASIS_TILE, len(targets)))
