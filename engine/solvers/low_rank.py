"""Finding the rows that span a kernel, by pivoted Cholesky on samples of growing size."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.features import pivot
from svr_lab.engine.solvers.factor import Factor
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import EXACT_ROWS, MAX_RANK, MAX_STORED_FEATURES

# Pivoting goes on until no sampled row has this share of the largest k(x, x) left, and other rows may have the second.
LEFT_IN_SAMPLE, LEFT_ANYWHERE = 5e-14, 1e-12
MAX_SAMPLINGS = 8
FIRST_RANK, SAMPLE_PER_RANK = 40, 3
GOLDEN = (math.sqrt(5) - 1) / 2
# A sketch is judged by the trace that it leaves out, over the ridge and its rank. It aims for the first figure,
# and is still worth having at the second.
FINE_SKETCH, ROUGH_SKETCH = 0.4, 30.0
UNSTORED_SKETCH_RANK = 300


def find_factor(gram: Gram, progress: Progress, easy: bool = False) -> Factor | None:
    """A factor that is exact to rounding, or None if the rank is too high to pay, as it sooner is on an `easy` problem.

    It pivots on a sample, checks every row, and repeats with the worst added.
    """
    kernel, x = gram.kernel, gram.x
    n, inputs = x.shape
    most = min(MAX_RANK, int((1.7 if easy else 5) * math.sqrt(n)), n // 3)
    if kernel.is_dot_product and inputs <= min(MAX_RANK, n // 2):
        return Factor.of_linear(gram)
    if not kernel.may_have_low_rank(inputs, most):
        return None
    diagonal = kernel.diagonal(x)
    largest = float(diagonal.max())
    if not 0 < largest < np.inf:
        return None
    kept = np.append(x.argmin(axis=0), x.argmax(axis=0))
    ranks = _ranks(most)
    for _ in range(MAX_SAMPLINGS):
        while ranks:
            sample = _sample(n, ranks[0], kept)
            chosen, triangle, _ = _pivot(gram, sample, ranks[0], LEFT_IN_SAMPLE * largest, 0.0, progress)
            if len(chosen) < ranks[0]:
                break
            del ranks[0]
        else:
            return None
        factor = Factor.of_pivots(gram, chosen, triangle, diagonal, progress)
        missed = np.flatnonzero(factor.left > math.sqrt(LEFT_ANYWHERE * largest))
        if len(missed) == 0:
            return factor
        worst_first, count = missed[np.argsort(-factor.left[missed])], 2 * ranks[0]
        kept = np.concatenate([chosen, worst_first[:count], worst_first[:: len(missed) // count + 1]])
    return None


def spanning_factor(gram: Gram, most: int, progress: Progress) -> Factor | None:
    """A factor that is pivoted down to rounding error, on all rows of a small table, and is not checked."""
    n, diagonal = len(gram.x), gram.kernel.diagonal(gram.x)
    sample = np.arange(n) if n <= EXACT_ROWS else _sample(n, EXACT_ROWS, diagonal.argsort()[-most:])
    chosen, triangle, _ = _pivot(gram, sample, most, 1e-16 * diagonal.max(), 0.0, progress)
    return Factor.of_pivots(gram, chosen, triangle, diagonal, progress) if len(chosen) else None


def find_sketch(gram: Gram, ridge: float, stiff: bool, progress: Progress) -> Factor | None:
    """A rough factor, which leaves out only what a fit with this ridge would hardly use. None if there is no such.

    A `stiff` problem, on which SMO would crawl, is worth a higher rank.
    """
    n = len(gram.x)
    worth = int((5 if stiff else 2) * math.sqrt(n))
    ranks, before = _ranks(min(MAX_RANK, worth, n // 3, max(MAX_STORED_FEATURES // n, UNSTORED_SKETCH_RANK))), np.inf
    if stiff and (dimension := gram.kernel.dimension(gram.x.shape[1])) < min(MAX_RANK, n // 2):
        ranks = [int(dimension) + 1]
    for place, rank in enumerate(ranks):
        sample = _sample(n, rank, np.empty(0, np.int64))
        floor = LEFT_IN_SAMPLE * float(gram.kernel.diagonal(gram.x[sample]).max())
        chosen, triangle, left = _pivot(gram, sample, rank, floor, FINE_SKETCH * ridge / n, progress)
        missing = left * n / (ridge * rank)
        if len(chosen) and (len(chosen) < rank or (rank == ranks[-1] and missing < ROUGH_SKETCH)):
            return Factor.of_pivots(gram, chosen, triangle, gram.kernel.diagonal(gram.x), progress)
        # Give up early if even a quickening fall would not get there.
        if not missing * min(missing / before, 1) ** (2 * (len(ranks) - 1 - place)) < ROUGH_SKETCH:
            return None
        before = missing
    return None


def _ranks(most: int) -> list[int]:
    """The ranks to try in turn, each twice the last."""
    return [most >> halvings for halvings in range(max(int(math.log2(most / FIRST_RANK)), 0), -1, -1)]


def _sample(n: int, rank: int, kept: Ints) -> Ints:
    """Rows a golden section apart, which falls in step with no pattern in a table."""
    chosen = np.zeros(n, bool)
    chosen[(np.arange(SAMPLE_PER_RANK * rank) * GOLDEN % 1 * n).astype(np.int64)] = chosen[kept] = True
    return np.flatnonzero(chosen)


def _pivot(
    gram: Gram, sample: Ints, most: int, largest: float, mean: float, progress: Progress
) -> tuple[Ints, Floats, float]:
    chosen, triangle, left = pivoted(gram.take(sample), most, largest, mean, progress)
    return sample[chosen], triangle, left


def pivoted(gram: Gram, most: int, largest: float, mean: float, progress: Progress) -> tuple[Ints, Floats, float]:
    """The pivots, T, and the mean of what is left of k(x, x) at the other rows."""
    matrix = gram.whole(np.float64, progress)
    columns, left = np.empty((most, len(matrix))), matrix.diagonal().copy()
    chosen = pivot(matrix, columns, left, largest, mean, progress.stop_flag)
    progress.check()
    triangle = np.ascontiguousarray(np.tril(columns[: len(chosen), chosen].T))
    return chosen, triangle, float(np.abs(left).sum()) / max(len(matrix) - len(chosen), 1)
