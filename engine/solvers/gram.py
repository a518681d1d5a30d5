"""The kernel matrix of a set of rows, as the solvers use it. Only a small one is ever held whole."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.progress import Progress
from engine.solvers.compiled.triangular import add_rows
from engine.solvers.evaluation import add_sums, nanoseconds, padded, padded_matrix
from engine.solvers.kernels import Kernel


@dataclass(frozen=True, eq=False)
class Gram:
    """Without `stored`, values are made when they are needed, in the precision of `x`."""

    kernel: Kernel
    x: Floats
    stored: Floats | None = None

    @property
    def nanoseconds(self) -> float:
        """Roughly what one value costs."""
        return 0.3 if self.stored is not None else 10 * nanoseconds(self.x) if self.kernel.name == "spline" else nanoseconds(self.x)

    def held(self, progress: Progress) -> Gram:
        return Gram(self.kernel, self.x, padded_matrix(self.kernel, self.x, self.x, progress))

    def rough(self) -> Gram:
        """The same in single precision, where that is faster. Centring keeps the digits of the distances."""
        if self.stored is not None or self.kernel.name == "spline":
            return self
        x = self.x if self.kernel.name in ("linear", "poly") else self.x - self.x.mean(axis=0)
        return Gram(self.kernel, x.astype(np.float32))

    def take(self, rows: Ints) -> Gram:
        stored = None if self.stored is None else self.stored[np.ix_(rows, rows)]
        return Gram(self.kernel, self.x.take(rows, axis=0), stored)

    def block(self, rows: Ints, dtype: type, progress: Progress) -> Floats:
        """A fresh, padded matrix of these rows against themselves. Rows that make up the whole must be in order."""
        if self.stored is None:
            x = self.x.take(rows, axis=0)
            return padded_matrix(self.kernel, x, x, progress).astype(dtype, copy=False)
        out = padded(len(rows), len(rows), np.dtype(dtype))
        out[:, : len(rows)] = self.stored[:, : len(rows)] if len(rows) == len(self.x) else self.stored[np.ix_(rows, rows)]
        out[:, len(rows) :] = 0
        return out

    def add_product(self, rows: Ints, weights: Floats, out: Floats, progress: Progress, at: Ints | None = None) -> None:
        """Add K[:, rows] · weights to `out`, which has an entry for each row, or for each of `at`."""
        if self.stored is None:
            targets = self.x if at is None else self.x.take(at, axis=0)
            add_sums(self.kernel, self.x.take(rows, axis=0), weights, targets, out, progress)
        elif at is None:
            add_rows(self.stored, rows, weights, out)
        else:
            out += weights @ self.stored[np.ix_(rows, at)]
