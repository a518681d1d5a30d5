"""The products in a sum of kernels that have a faster way to their sums than value by value in the compiled tiles."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Kernel, Term, combined
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.along_a_line import may_separate, separated_sums
from svr_lab.engine.solvers.limits import EXACT_ROWS
from svr_lab.engine.solvers.threads import share

# A kernel that sums over a basis is made by numpy, in squares of this side.
BASIS_TILE = 640
# On one input, look-ups cost about as much as so many values for each source, for each target, and in all.
WINDOW_COSTS = (500, 100, 200_000)
# In reaches from the middle. Further out, the knots would be rounded by more than the kernel's values are.
FURTHEST_SOURCE = 1e4

Product = tuple[Term, ...]


def add_shortcuts(
    kernel: Kernel,
    sources: Floats,
    weights: Floats,
    targets: Floats,
    out: Floats,
    progress: Progress,
    less_peak: bool = False,
    among: Ints | None = None,
) -> Kernel | None:
    """Add their part of `add_sums`, and give what is left of the kernel."""
    if not _may_have_shortcut(kernel, sources.shape[1]):
        return kernel
    rest, wanted = [], targets if among is None else targets.take(among, axis=0)
    for product in kernel.products:
        if (sums := _sums(product, sources, weights, wanted, progress, less_peak)) is None:
            rest.append(product)
        else:
            out[slice(None) if among is None else among] += sums
    return combined(tuple(rest)) if rest else None


def tiles(sources: Floats, targets: Floats, progress: Progress) -> Iterator[tuple[slice, slice]]:
    for first in range(0, len(targets), BASIS_TILE):
        for top in range(0, len(sources), BASIS_TILE):
            progress.check()
            yield slice(top, top + BASIS_TILE), slice(first, min(first + BASIS_TILE, len(targets)))


@lru_cache(maxsize=64)
def _may_have_shortcut(kernel: Kernel, inputs: int) -> bool:
    return kernel.has_basis or any(
        _is_linear(product) or _has_window(product) or may_separate(product, inputs) for product in kernel.products
    )


def _is_linear(product: Product) -> bool:
    return len(product) == 1 and isinstance(product[0], Linear)


def _has_window(product: Product) -> bool:
    return len(product) == 1 and product[0].window is not None


def _sums(
    product: Product, sources: Floats, weights: Floats, targets: Floats, progress: Progress, less_peak: bool
) -> Floats | None:
    m, n = len(sources), len(targets)
    if _is_linear(product):
        return _linear_sums(product[0], sources, weights, targets)
    if _has_window(product):
        pays = m * n > np.dot(WINDOW_COSTS, (m, n, 1)) and not less_peak
        return _window_sums(product[0], sources, weights, targets, progress) if pays else None
    if min(m, n) > EXACT_ROWS * (20 if less_peak else 1) and may_separate(product, sources.shape[1]):
        return separated_sums(product, sources, weights, targets, progress)
    if not (kernel := combined((product,))).has_basis:
        return None
    sums = np.zeros(n)
    for some, piece in tiles(sources, targets, progress):
        sums[piece] += weights[some] @ kernel.matrix(sources[some], targets[piece])
    return sums


def _linear_sums(term: Term, sources: Floats, weights: Floats, targets: Floats) -> Floats:
    inputs = sources.shape[1]
    scales = np.bincount(term.indices(inputs), term.amplitude * term.weights(inputs), inputs)
    return np.einsum("ij,j", targets, (scales * np.einsum("i,ij", weights, sources)).astype(targets.dtype))


def _window_sums(term: Term, sources: Floats, weights: Floats, targets: Floats, progress: Progress) -> Floats | None:
    from svr_lab.engine.solvers.compiled.windows import window_sums

    assert term.window
    (reach, quartic), inputs = term.window, sources.shape[1]
    x, z = (np.ascontiguousarray(rows.T[term.indices(inputs)], float) for rows in (sources, targets))
    order = x.argsort(axis=1)
    x = np.take_along_axis(x, order, axis=1)
    middle = x[:, [len(sources) // 2]]
    for values in (x, z):
        values -= middle
        values /= reach
    if not np.abs(x).max() < FURTHEST_SOURCE:
        return None
    scaled = term.amplitude * term.weights(inputs)[:, None] * weights[order]
    share(window_sums, np.array(quartic, float), x, scaled, z, nanoseconds=50 * x.size + 10 * z.size, progress=progress)
    return z.sum(axis=0)
