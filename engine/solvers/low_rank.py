"""K ≈ LLᵀ by pivoted Cholesky, for kernels that a few hundred rows span to rounding error.

With T the rows of L at the pivots, any row's features are T⁻¹ k(pivots, x). So a tall L need not be stored.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.progress import Progress
from engine.solvers.compiled.smoothed import substitute
from engine.solvers.compiled.triangular import add_rows
from engine.solvers.evaluation import add_sums, padded_matrix
from engine.solvers.gram import Gram
from engine.solvers.kernels import Kernel
from engine.solvers.limits import MAX_RANK, MAX_STORED_FEATURES
from engine.solvers.threads import share

# Pivoting goes on until no sampled row has this share of the largest k(x, x) left, and other rows may have the second.
LEFT_IN_SAMPLE, LEFT_ANYWHERE = 5e-14, 1e-12
# How many features are made at one time.
PIECE = 500_000
MAX_SAMPLINGS = 6


@dataclass(frozen=True, eq=False)
class Factor:
    """`left` is the square root of each row's part of k(x, x) that L leaves out. `stored` is Lᵀ, if it fits."""

    kernel: Kernel
    x: Floats
    pivots: Floats
    triangle: Floats
    left: Floats
    stored: Floats | None

    @property
    def rank(self) -> int:
        return len(self.triangle)

    def features(self, rows: Ints, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        """Some of the rows at a time, with their features as columns."""
        step = PIECE // self.rank
        for first in range(0, len(rows), step):
            progress.check()
            some = rows[first : first + step]
            if self.stored is None:
                yield some, _features(self.kernel, self.pivots, self.triangle, self.x[some], progress)
            else:
                yield some, self.stored.take(some, axis=1)

    def weights(self, beta: Floats, progress: Progress) -> Floats:
        """Lᵀβ."""
        if self.stored is not None:
            return self.stored @ beta
        sums, rows = np.zeros(self.rank), np.flatnonzero(beta)
        for first in range(0, len(rows), PIECE // 4):
            some = rows[first : first + PIECE // 4]
            add_sums(self.kernel, self.x[some], beta[some], self.pivots, sums, progress)
        return np.linalg.solve(self.triangle, sums)

    def coefficients(self, weights: Floats) -> Floats:
        """The function with these weights on the features, as a sum of kernels at the pivots."""
        return np.linalg.solve(self.triangle.T, weights)

    def add_values(self, weights: Floats, out: Floats, progress: Progress) -> None:
        """out += Lw."""
        if self.stored is None:
            add_sums(self.kernel, self.pivots, self.coefficients(weights), self.x, out, progress)
        else:
            out += weights @ self.stored

    def add_product(self, rows: Ints, weights: Floats, out: Floats, progress: Progress) -> None:
        beta = np.zeros(len(out))
        beta[rows] = weights
        self.add_values(self.weights(beta, progress), out, progress)

    def uncertainty(self, beta: Floats) -> float:
        """A bound on each entry of (K − LLᵀ)β. That matrix is a kernel too, so Cauchy–Schwarz applies."""
        return float(self.left.max() * (self.left * np.abs(beta)).sum())


def find_factor(gram: Gram, progress: Progress) -> Factor | None:
    """Pivot on a sample, check every row, and repeat with the worst added. None if the rank is too high to pay."""
    kernel, x = gram.kernel, gram.x
    n, inputs = x.shape
    most = min(MAX_RANK, int(4 * math.sqrt(n)))
    if kernel.name == "linear" and inputs <= most:
        return Factor(kernel, x, np.eye(inputs), np.eye(inputs), np.zeros(n), np.ascontiguousarray(x.T))
    diagonal = kernel.diagonal(x)
    largest = float(diagonal.max())
    if not 0 < largest < np.inf:
        return None
    sample = np.union1d(np.linspace(0, n - 1, min(n, 4 * most)).astype(np.int64), [x.argmin(axis=0), x.argmax(axis=0)])
    for _ in range(MAX_SAMPLINGS):
        found = _pivot(kernel, x[sample], diagonal[sample], most, LEFT_IN_SAMPLE * largest, progress)
        if found is None:
            return None
        pivots, triangle = found
        left = np.empty(n)
        stored = np.empty((len(pivots), n)) if len(pivots) * n <= MAX_STORED_FEATURES else None
        step = PIECE // len(pivots)
        for first in range(0, n, step):
            piece = slice(first, first + step)
            features = _features(kernel, pivots, triangle, x[piece], progress)
            left[piece] = diagonal[piece] - np.einsum("ki,ki->i", features, features)
            if stored is not None:
                stored[:, piece] = features
        missed = np.flatnonzero(np.abs(left) > LEFT_ANYWHERE * largest)
        if len(missed) == 0:
            return Factor(kernel, x, pivots, triangle, np.sqrt(np.abs(left)), stored)
        worst_first = missed[np.argsort(-np.abs(left[missed]))]
        sample = np.union1d(sample, np.append(worst_first[:most], worst_first[:: len(missed) // most + 1]))
    return None


def _pivot(
    kernel: Kernel, x: Floats, left: Floats, most: int, enough: float, progress: Progress
) -> tuple[Floats, Floats] | None:
    """The pivots and T. Gives up half-way if what is left has hardly begun to fall."""
    columns, order = np.empty((most, len(x))), np.arange(most)
    chosen: list[int] = []
    hopeless = 1e-2 * left.max() if kernel.name not in ("poly", "spline") else np.inf
    while left[pivot := int(left.argmax())] > enough:
        k = len(chosen)
        if k == most or (2 * k >= most and left[pivot] > hopeless):
            return None
        column = columns[k]
        column[:] = padded_matrix(kernel, x[pivot : pivot + 1], x, progress)[0, : len(x)]
        add_rows(columns, order[:k], -columns[:k, pivot], column)
        column /= math.sqrt(left[pivot])
        left -= column * column
        left[pivot] = 0
        chosen.append(pivot)
    return x[chosen], np.ascontiguousarray(np.tril(columns[: len(chosen), chosen].T))


def _features(kernel: Kernel, pivots: Floats, triangle: Floats, x: Floats, progress: Progress) -> Floats:
    columns = padded_matrix(kernel, pivots, x, progress)
    share(substitute, triangle, columns, nanoseconds=0.1 * len(pivots) * columns.size, progress=progress)
    return columns[:, : len(x)]
