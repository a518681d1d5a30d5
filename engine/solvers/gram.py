"""The kernel matrix of a set of rows, as the solvers use it. Only a small one is ever held whole."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.kernel_tiles import nanoseconds_per_byte
from svr_lab.engine.solvers.compiled.triangular import add_rows, gather
from svr_lab.engine.solvers.evaluation import add_own_sums, add_sums, padded, padded_matrix

# Repeated rows are merged among so many, if at most this share of them differ.
LEAST_MERGED, DISTINCT_SHARE = 2000, 0.75


@dataclass(frozen=True, eq=False)
class Gram:
    """Without `stored`, values are made when they are needed, in the precision of `x`."""

    kernel: Kernel
    x: Floats
    stored: Floats | None = None

    @property
    def nanoseconds(self) -> float:
        """Roughly what one value costs."""
        if self.stored is not None:
            return 0.5
        inputs = self.x.shape[1]
        return (
            self.x.itemsize * nanoseconds_per_byte(self.kernel, inputs) * (5 * inputs if self.kernel.has_basis else 1)
        )

    def held(self, progress: Progress) -> Gram:
        return Gram(self.kernel, self.x, padded_matrix(self.kernel, self.x, self.x, progress))

    def rough(self) -> Gram:
        """The same in single precision, where that is faster. Centring keeps the digits of the distances."""
        if self.stored is not None or not all(term.rough for product in self.kernel.expanded for term in product):
            return self
        x = self.x - self.x.mean(axis=0) if self.kernel.is_stationary else self.x
        return Gram(self.kernel, x.astype(np.float32))

    def take(self, rows: Ints) -> Gram:
        x = self.x.take(rows, axis=0)
        return Gram(self.kernel, x) if self.stored is None else _Part(self.kernel, x, self.stored, rows=rows)

    def whole(self, dtype: type, progress: Progress, room: Floats | None = None) -> Floats:
        """A padded matrix that the caller may change."""
        if self.stored is None:
            coarser = self.x.dtype != dtype and self.kernel.in_single_precision(self.x)
            kernel, x = coarser or (self.kernel, self.x)
            return padded_matrix(kernel, x, x, progress, room).astype(dtype, copy=False)
        return self.take(np.arange(len(self.x))).whole(dtype, progress, room)

    def add_product(
        self, rows: Ints, weights: Floats, out: Floats, progress: Progress, among: Ints | None = None
    ) -> None:
        """out += K[:, rows] · weights. Only the entries `among` these are needed, and the others may be spoilt."""
        if self.stored is not None:
            add_rows(self.stored, rows, weights, out)
        elif among is None and len(rows) > max(len(self.x) // 5, 300):
            add_own_sums(self.kernel, self.x, rows, weights, out, progress)
        else:
            add_sums(self.kernel, self.x.take(rows, axis=0), weights, self.x, out, progress, among=among)

    def uncertainty(self, beta: Floats) -> float:
        """Unlike a factor, it leaves nothing of the kernel out."""
        return 0.0

    def merging_repeats(self) -> Gram:
        """The same, but where many rows are alike, its products are worked out once for each that differs."""
        if self.stored is not None or len(self.x) < LEAST_MERGED:
            return self
        keys = np.einsum("ij,j", self.x, np.cos(np.arange(1, self.x.shape[1] + 1)))
        if np.count_nonzero(np.diff(np.sort(keys))) > DISTINCT_SHARE * len(keys):
            return self
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        distinct = self.x.take(firsts, axis=0)
        if not np.array_equal(distinct.take(places, axis=0), self.x):
            return self
        return _Repeating(self.kernel, self.x, distinct=Gram(self.kernel, distinct), places=places)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Part(Gram):
    """These `rows` of a stored matrix, which is not copied until it is wanted whole."""

    rows: Ints

    def take(self, rows: Ints) -> Gram:
        return _Part(self.kernel, self.x.take(rows, axis=0), self.stored, rows=self.rows[rows])

    def whole(self, dtype: type, progress: Progress, room: Floats | None = None) -> Floats:
        gather(self.stored, self.rows, out := padded(len(self.x), len(self.x), np.dtype(dtype), room))
        return out

    def add_product(
        self, rows: Ints, weights: Floats, out: Floats, progress: Progress, among: Ints | None = None
    ) -> None:
        assert self.stored is not None
        add_rows(self.stored, self.rows[rows], weights, sums := np.zeros(len(self.stored)))
        out += sums[self.rows]


@dataclass(frozen=True, eq=False, kw_only=True)
class _Repeating(Gram):
    """Each row is the one at its place among the `distinct`."""

    distinct: Gram
    places: Ints

    def take(self, rows: Ints) -> Gram:
        return super().take(rows).merging_repeats()

    def add_product(
        self, rows: Ints, weights: Floats, out: Floats, progress: Progress, among: Ints | None = None
    ) -> None:
        merged = np.asarray(np.bincount(self.places[rows], weights, len(self.distinct.x)), float)
        moved, sums = merged.nonzero()[0], np.zeros(len(merged))
        self.distinct.add_product(moved, merged[moved], sums, progress)
        out += sums[self.places]
