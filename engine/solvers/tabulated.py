"""A kernel that has no formula, only values between numbered rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Term

DIAGONAL_BLOCK = 128


@dataclass(frozen=True, kw_only=True)
class Tabulated(Term):
    """`block` gives the matrix between two lists of rows. The one input is a row's number, as `numbered` makes it."""

    name, label = "tabulated", "Tabulated"
    rough = False
    # Like a sum over a basis, its values come from NumPy a tile at a time.
    has_basis = True

    block: Callable[[Ints, Ints], Floats]

    def matrix(self, a: Floats, b: Floats) -> Floats:
        return self.block(a[:, 0].astype(np.int64), b[:, 0].astype(np.int64))

    def diagonal(self, x: Floats) -> Floats:
        pieces = np.array_split(x, len(x) // DIAGONAL_BLOCK + 1)
        return np.concatenate([self.matrix(piece, piece).diagonal().copy() for piece in pieces])


def numbered(rows: Ints) -> Floats:
    return rows.astype(float)[:, None]
