"""The three forms in which rows and a kernel reach the solvers, each with the way that its fit then predicts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from svr_lab.engine.arrays import Floats, Ints, thin
from svr_lab.engine.kernels.indefinite import INDEFINITE
from svr_lab.engine.kernels.kernel import Kernel, Term
from svr_lab.engine.library.sparse_rows import Rows, sparse_matrix, works_on_sparse_rows
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.tabulated import Tabulated, numbered

# Sparse rows are faster when made dense if they have no more columns than this, or this share of their cells is filled.
NARROW, WELL_FILLED = 256, 0.15
MOST_CELLS_MADE_DENSE = 50_000_000
# Prediction holds about this many values at a time.
PIECE = 2_000_000
# A given matrix is tested on this many rows. The slack allows for one that was made in single precision.
TESTED_ROWS, DEFINITE_SLACK = 200, 1e-6


def form_of(kernel: Term, x: Rows) -> Dense | Sparse:
    if not sparse.issparse(x):
        return Dense(kernel, x)
    (rows, columns), cells = x.shape, x.shape[0] * x.shape[1]
    if works_on_sparse_rows(kernel):
        if x.nnz < WELL_FILLED * cells and (columns > NARROW or cells > MOST_CELLS_MADE_DENSE):
            return Sparse(kernel, x)
    elif cells > MOST_CELLS_MADE_DENSE:
        raise ValueError(
            f"The {kernel.name} kernel needs dense rows, and {rows:,} × {columns:,} is too large for that."
        )
    return Dense(kernel, x.toarray())


@dataclass(frozen=True, eq=False)
class Dense:
    """One of the engine's kernels on dense rows, which the compiled loops work out for themselves."""

    term: Term
    x: Floats

    @property
    def is_convex(self) -> bool:
        return not isinstance(self.term, INDEFINITE)

    def for_solvers(self, rows: Ints) -> tuple[Kernel, Floats]:
        x = self.x if len(rows) == len(self.x) else self.x[rows]
        return self.term.fitted_to(x), x

    def predictor(self, function: Expansion, support: Ints, beta: Floats) -> DensePredictor:
        return DensePredictor(function)


@dataclass(frozen=True, eq=False)
class DensePredictor:
    function: Expansion

    def __call__(self, z: Rows, progress: Progress) -> Floats:
        if not sparse.issparse(z):
            return self.function(z, progress)
        return np.concatenate([self.function(z[piece].toarray(), progress) for piece in _pieces(z, z.shape[1])])


@dataclass(frozen=True, eq=False)
class Sparse:
    """The same on wide sparse rows. Values are made in tiles as they are needed."""

    term: Term
    x: Rows

    @property
    def is_convex(self) -> bool:
        return not isinstance(self.term, INDEFINITE)

    def for_solvers(self, rows: Ints) -> tuple[Kernel, Floats]:
        return Tabulated(block=lambda a, b: sparse_matrix(self.term, self.x[a], self.x[b])), numbered(rows)

    def predictor(self, function: Expansion, support: Ints, beta: Floats) -> SparsePredictor:
        return SparsePredictor(self.term, self.x[support], beta, function.offset)


@dataclass(frozen=True, eq=False)
class SparsePredictor:
    term: Term
    centres: Rows
    coefficients: Floats
    offset: float

    def __call__(self, z: Rows, progress: Progress) -> Floats:
        values = np.full(z.shape[0], self.offset)
        for piece in _pieces(z, len(self.coefficients)) if len(self.coefficients) else ():
            progress.check()
            values[piece] += sparse_matrix(self.term, z[piece], self.centres) @ self.coefficients
        return values


@dataclass(frozen=True, eq=False)
class Matrix:
    """The caller's own kernel matrix."""

    values: Floats

    @property
    def is_convex(self) -> bool:
        """Whether a sample is symmetric and, since Σβ = 0, positive semi-definite once it is centred."""
        some = thin(len(self.values), TESTED_ROWS)
        sample = self._block(some, some)
        size = float(np.abs(sample).max()) or 1.0
        if np.abs(sample - sample.T).max() > DEFINITE_SLACK * size:
            return False
        centred = (sample - sample.mean(axis=0) - sample.mean(axis=1)[:, None] + sample.mean()) / size
        try:
            np.linalg.cholesky(centred + DEFINITE_SLACK * len(some) ** 0.5 * np.eye(len(some)))
        except np.linalg.LinAlgError:
            return False
        return True

    def for_solvers(self, rows: Ints) -> tuple[Kernel, Floats]:
        return Tabulated(block=self._block), numbered(rows)

    def predictor(self, function: Expansion, support: Ints, beta: Floats) -> MatrixPredictor:
        spread = np.zeros(len(self.values))
        spread[support] = beta
        return MatrixPredictor(spread, function.offset)

    def _block(self, a: Ints, b: Ints) -> Floats:
        if len(b) == 0 or not (np.diff(b) == 1).all():
            return self.values.ravel().take(a[:, None] * len(self.values) + b)
        return self.values[a, b[0] : b[-1] + 1]


@dataclass(frozen=True, eq=False)
class MatrixPredictor:
    """`beta` has an entry for every fitted row."""

    beta: Floats
    offset: float

    def __call__(self, z: Floats, progress: Progress) -> Floats:
        return z @ self.beta + self.offset


Form = Dense | Sparse | Matrix
Predictor = DensePredictor | SparsePredictor | MatrixPredictor


def _pieces(z: Rows, width: int) -> list[slice]:
    step = PIECE // width + 1
    return [slice(first, first + step) for first in range(0, z.shape[0], step)]
