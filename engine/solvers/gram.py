"""The kernel matrix of a set of rows, as the solvers use it. Only a small one is ever held whole."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.triangular import add_rows
from svr_lab.engine.solvers.evaluation import add_sums, has_shortcut, nanoseconds, own_sums, padded, padded_matrix


@dataclass(frozen=True, eq=False)
class Gram:
    """Without `stored`, values are made when they are needed, in the precision of `x`."""

    kernel: Kernel
    x: Floats
    stored: Floats | None = None

    @property
    def nanoseconds(self) -> float:
        """Roughly what one value costs."""
        return (
            0.5
            if self.stored is not None
            else nanoseconds(self.kernel, self.x) * (10 * self.x.shape[1] if self.kernel.has_basis else 1)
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
        stored = None if self.stored is None else self.stored.take(rows, axis=0).take(rows, axis=1)
        return Gram(self.kernel, self.x.take(rows, axis=0), stored)

    def whole(self, dtype: type, progress: Progress, room: Floats | None = None) -> Floats:
        """A padded matrix that the caller may change."""
        if self.stored is None:
            coarser = self.x.dtype != dtype and self.kernel.in_single_precision(self.x)
            kernel, x = coarser or (self.kernel, self.x)
            return padded_matrix(kernel, x, x, progress, room).astype(dtype, copy=False)
        n = len(self.x)
        out = padded(n, n, np.dtype(dtype), room)
        out[:, :n], out[:, n:] = self.stored[:, :n], 0
        return out

    def add_product(self, rows: Ints, weights: Floats, out: Floats, progress: Progress) -> None:
        """out += K[:, rows] · weights."""
        if self.stored is not None:
            add_rows(self.stored, rows, weights, out)
        elif self._gains_by_symmetry(len(rows)):
            self.add_product_beyond(rows, rows, weights, out, progress)
            out[rows] += own_sums(self.kernel, self.x.take(rows, axis=0), weights, progress)
        else:
            add_sums(self.kernel, self.x.take(rows, axis=0), weights, self.x, out, progress)

    def add_product_beyond(self, known: Ints, rows: Ints, weights: Floats, out: Floats, progress: Progress) -> None:
        """The same, but for the `known` entries of `out`, which are left to the caller."""
        wanted = np.ones(len(out), bool)
        wanted[known] = False
        if self.stored is None:
            sums = out[wanted]
            add_sums(self.kernel, self.x.take(rows, axis=0), weights, self.x.compress(wanted, axis=0), sums, progress)
        else:
            sums = out.copy()
            add_rows(self.stored, rows, weights, sums)
            sums = sums[wanted]
        out[wanted] = sums

    def uncertainty(self, beta: Floats) -> float:
        """Unlike a factor, it leaves nothing of the kernel out."""
        return 0.0

    def _gains_by_symmetry(self, rows: int) -> bool:
        suits = self.x.dtype == np.float64 and rows > max(len(self.x) // 5, 300)
        return suits and not has_shortcut(self.kernel, self.x)
