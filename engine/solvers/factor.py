"""K ≈ LLᵀ, where L has few columns.

With T the rows of L at the pivots, any row's features are T⁻¹ k(pivots, x). So a tall L need not be stored.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.features import add_dots, solve_triangle, substitute
from svr_lab.engine.solvers.compiled.triangular import WIDTH, add_rows
from svr_lab.engine.solvers.evaluation import add_sums, padded_matrix
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import MAX_STORED_FEATURES
from svr_lab.engine.solvers.threads import share

# How many features are made at one time.
PIECE = 500_000


@dataclass(frozen=True, eq=False)
class Factor:
    """`left` is the square root of each row's part of k(x, x) that L leaves out. `stored` is L, if it fits."""

    kernel: Kernel
    x: Floats
    pivots: Floats
    triangle: Floats
    left: Floats
    stored: Floats | None

    @staticmethod
    def of_linear(gram: Gram) -> Factor:
        stored, identity = room_for(*gram.x.shape), np.eye(gram.x.shape[1])
        stored[:] = gram.x
        return Factor(gram.kernel, gram.x, identity, identity, np.zeros(len(stored)), stored)

    @staticmethod
    def of_pivots(gram: Gram, chosen: Ints, triangle: Floats, diagonal: Floats, progress: Progress) -> Factor:
        n, rank = len(gram.x), len(chosen)
        stored = room_for(n, rank) if n * rank <= MAX_STORED_FEATURES else None
        factor = Factor(gram.kernel, gram.x, gram.x[chosen], triangle, diagonal.copy(), stored)
        for first in range(0, n, PIECE // rank):
            piece = slice(first, min(first + PIECE // rank, n))
            out = room_for(piece.stop - first, rank) if stored is None else stored[piece]
            factor._make(gram.x[piece], out, factor.left[piece], progress)
        np.sqrt(np.abs(factor.left), out=factor.left)
        return factor

    @property
    def rank(self) -> int:
        return len(self.triangle)

    def features(self, rows: Ints, progress: Progress) -> Iterator[tuple[slice, Floats, Ints]]:
        """A piece of `rows` at a time, with a matrix that holds their features and their places in it."""
        step = max(PIECE // self.rank, 4096)
        for first in range(0, len(rows), step):
            progress.check()
            piece = slice(first, first + step)
            some = rows[piece]
            if self.stored is None:
                out = room_for(len(some), self.rank)
                self._make(self.x[some], out, np.zeros(len(some)), progress)
                yield piece, out, np.arange(len(some))
            else:
                yield piece, self.stored, some

    def weights(self, rows: Ints, beta: Floats, progress: Progress) -> Floats:
        """Lᵀβ, for a β that is given on some rows and is 0 on the others."""
        sums = np.zeros(self.rank)
        for first in range(0, len(rows), PIECE // 4):
            progress.check()
            piece = slice(first, first + PIECE // 4)
            if self.stored is None:
                add_sums(self.kernel, self.x[rows[piece]], beta[piece], self.pivots, sums, progress)
            else:
                add_rows(self.stored, rows[piece], beta[piece], sums)
        return solve_triangle(self._upper, sums, True) if self.stored is None else sums

    def coefficients(self, weights: Floats) -> Floats:
        """The function with these weights on the features, as a sum of kernels at the pivots."""
        return solve_triangle(self._upper, weights, False)

    def add_values(self, weights: Floats, out: Floats, progress: Progress) -> None:
        """out += Lw."""
        if self.stored is None:
            add_sums(self.kernel, self.pivots, self.coefficients(weights), self.x, out, progress)
        else:
            share(add_dots, self.stored, weights, out, nanoseconds=0.2 * self.stored.size, progress=progress)

    def add_product(self, rows: Ints, weights: Floats, out: Floats, progress: Progress) -> None:
        self.add_values(self.weights(rows, weights, progress), out, progress)

    def uncertainty(self, beta: Floats) -> float:
        """A bound on each entry of (K − LLᵀ)β. That matrix is a kernel too, so Cauchy–Schwarz applies."""
        return float(self.left.max() * (self.left * np.abs(beta)).sum())

    @cached_property
    def _upper(self) -> Floats:
        return np.ascontiguousarray(self.triangle.T)

    def _make(self, x: Floats, out: Floats, left: Floats, progress: Progress) -> None:
        columns = padded_matrix(self.kernel, self.pivots, x, progress)
        cost = (0.5 + 0.02 * self.rank) * out.size
        share(substitute, self.triangle, columns, out, left, nanoseconds=cost, progress=progress)


def room_for(rows: int, rank: int) -> Floats:
    """An empty matrix, with the margin of zeros at the end that the compiled loops read into."""
    memory = np.empty(rows * rank + WIDTH)
    memory[rows * rank :] = 0
    return memory[: rows * rank].reshape(rows, rank)
