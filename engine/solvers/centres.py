"""A reduced set of centres for a kernel of full rank, by randomly pivoted Cholesky on a pool of the rows."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, thin
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.evaluation import padded_matrix
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.factor import Factor, room_for
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import MAX_STORED_FEATURES
from svr_lab.engine.solvers.low_rank import pivoted

ROWS_TO_A_CENTRE = 8
DRAWN_AT_ONCE = 64
# Beside those that a guide draws, so many are drawn for the kernel alone, since the guide may have missed something.
UNGUIDED = 0.1
# A row is no centre if the others span all but this share of its k(x, x), since its feature would be mostly rounding.
SPANNED = 1e-9


def pooled_factor(
    kernel: Kernel, x: Floats, most: int, guide: Expansion | None, progress: Progress
) -> tuple[Ints, Factor]:
    """The pool, and its features. A row is drawn as a centre by how much those before it miss the `guide` there, and
    by what they leave of its kernel."""
    pool, random = thin(len(x), ROWS_TO_A_CENTRE * most), np.random.default_rng(0)
    x = x[pool]
    missed = guide(x, progress) - guide.offset if guide else np.zeros(len(x))
    left, features, chosen = kernel.diagonal(x), np.empty((most, len(x))), np.empty(0, np.int64)
    floor = SPANNED * float(np.median(left))
    while (rank := len(chosen)) < most and (left := left * (left > floor)).any():
        progress.report(rank / most)
        odds = _shares(missed**4 * (left > 0)) + UNGUIDED * _shares(left)
        drawn = np.unique(random.choice(len(x), DRAWN_AT_ONCE, p=_shares(odds)))
        lines = padded_matrix(kernel, x[drawn], x, progress)[:, : len(x)] - features[:rank, drawn].T @ features[:rank]
        kept, triangle, _ = pivoted(Gram(kernel, x[drawn], lines[:, drawn].copy()), most - rank, floor, 0.0, progress)
        chosen = np.r_[chosen, drawn[kept]]
        inverse = np.linalg.inv(triangle)
        added = features[rank : len(chosen)] = inverse @ lines[kept]
        missed -= inverse @ missed[drawn[kept]] @ added
        left -= np.square(added).sum(axis=0)
        left[drawn[kept] if len(kept) else drawn] = 0
    stored = room_for(len(x), len(chosen))
    stored[:] = features[: len(chosen)].T
    return pool, Factor(kernel, x, x[chosen], np.tril(stored[chosen]), np.zeros(len(x)), stored)


def _shares(sizes: Floats) -> Floats:
    return sizes / (sizes.sum() or 1.0)


def on_rows(factor: Factor, x: Floats) -> Factor:
    """It stands for the reduced kernel, and so leaves nothing out."""
    return replace(factor, x=x, left=np.zeros(len(x)), stored=None)


def stored_on(factor: Factor, x: Floats, progress: Progress) -> Factor:
    """With the features held, if they fit, for rows that many steps will go over."""
    factor = on_rows(factor, x)
    if len(x) * factor.rank > MAX_STORED_FEATURES:
        return factor
    stored = room_for(len(x), factor.rank)
    for piece, features, _ in factor.features(np.arange(len(x)), progress):
        stored[piece] = features
    return replace(factor, stored=stored)
