"""Kernel values between sparse rows, which are never made dense."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.kernel import ABSOLUTE_DISTANCE, DOT_PRODUCT, SQUARED_DISTANCE, Term
from svr_lab.engine.kernels.on_arrays import value_of

# A dense array, or a sparse one in CSR form.
Rows = Any


def canonical(x: Rows) -> Rows:
    """A sparse matrix may list a cell twice, which would spoil the norms of its rows."""
    if sparse.issparse(x) and not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    return x


def works_on_sparse_rows(term: Term) -> bool:
    return getattr(term, "pair", None) in (DOT_PRODUCT, SQUARED_DISTANCE, ABSOLUTE_DISTANCE)


def sparse_matrix(term: Term, a: Rows, b: Rows) -> Floats:
    """k(aᵢ, bⱼ) for every pair of rows."""
    if term.pair == DOT_PRODUCT:
        sums = _dots(a, b)
    elif term.pair == SQUARED_DISTANCE:
        sums = np.maximum(row_norms(a, squared=True)[:, None] + row_norms(b, squared=True) - 2 * _dots(a, b), 0)
    else:
        from sklearn.metrics.pairwise import manhattan_distances

        sums = manhattan_distances(a, b)
    return np.broadcast_to(value_of(term.profile.given(term.numbers), s=term.rate * sums), sums.shape)


def _dots(a: Rows, b: Rows) -> Floats:
    return np.asarray(safe_sparse_dot(a, b.T, dense_output=True))
