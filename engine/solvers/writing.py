"""A certified β as a function of new rows, on as few centres as will do."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.certificate import Candidate
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import EXACT_ROWS

# A fit with more support vectors than this is written on its factor's pivots.
MANY_SUPPORT_VECTORS = 1_000
# A polynomial is written on fewer centres only if that moves no fitted value by this share of the target's spread.
FAITHFUL = 2.5e-4


def function_of(candidate: Candidate, gram: Gram, origin: Floats | None, progress: Progress) -> Expansion:
    """`origin` is what was taken from a linear kernel's rows."""
    kernel, offset, support = gram.kernel, -candidate.level, candidate.beta.nonzero()[0]
    beta, centres, factor = candidate.beta[support], gram.x.take(support, axis=0), candidate.products
    if origin is not None and len(support):
        slope = beta @ centres
        return Expansion(kernel, slope[None, :], np.ones(1), offset - float(slope @ origin))
    if not isinstance(factor, Gram):
        if len(support) > max(factor.rank, 0 if kernel.name == "poly" else MANY_SUPPORT_VECTORS):
            weights = factor.weights(support, beta, progress)
            return Expansion(kernel, factor.pivots, factor.coefficients(weights), offset)
    elif kernel.name == "poly" and (short := _short_polynomial(candidate, gram, progress)):
        return short
    return Expansion(kernel, centres, beta, offset)


def _short_polynomial(candidate: Candidate, gram: Gram, progress: Progress) -> Expansion | None:
    """On many more centres than it has terms, a polynomial's values are small differences of huge sums."""
    from svr_lab.engine.solvers.low_rank import polynomial_terms, spanning_factor

    support = candidate.beta.nonzero()[0]
    terms = polynomial_terms(gram.kernel, gram.x.shape[1])
    if not terms < min(len(support), EXACT_ROWS) or not (factor := spanning_factor(gram, terms, progress)):
        return None
    coefficients = factor.coefficients(factor.weights(support, candidate.beta[support], progress))
    short = Expansion(gram.kernel, factor.pivots, coefficients, -candidate.level)
    moved = np.abs(short(gram.x, progress) - candidate.outcome()[2]).max()
    return short if moved <= FAITHFUL * candidate.problem.spread else None
