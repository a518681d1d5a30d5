"""A certified β as a function of new rows, on as few centres as will do."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.certificate import Products
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import EXACT_ROWS
from svr_lab.engine.solvers.problem import Solution

# A fit with more support vectors than this is written on its factor's pivots.
MANY_SUPPORT_VECTORS = 1_000
# A polynomial is written on fewer centres only if that moves no fitted value by this share of the target's spread.
FAITHFUL = 2.5e-4


def function_of(beta: Floats, offset: float, products: Products, gram: Gram, progress: Progress) -> Expansion:
    kernel, support = gram.kernel, beta.nonzero()[0]
    most = 0 if kernel.dimension(gram.x.shape[1]) < np.inf else MANY_SUPPORT_VECTORS
    if not isinstance(products, Gram) and not kernel.is_dot_product and len(support) > max(products.rank, most):
        weights = products.weights(support, beta[support], progress)
        return Expansion(kernel, products.pivots, products.coefficients(weights), offset)
    return Expansion(kernel, gram.x.take(support, axis=0), beta[support], offset)


def shortened(solution: Solution, gram: Gram, origin: Floats | None, spread: float, progress: Progress) -> Expansion:
    """On many more centres than it has terms, a polynomial's values are small differences of huge sums.

    A straight line needs just one. `origin` is what was taken from its rows.
    """
    function, dimension = solution.function, gram.kernel.dimension(gram.x.shape[1])
    if origin is not None and len(function.centres):
        slope = function.coefficients @ function.centres
        return Expansion(gram.kernel, slope[None, :], np.ones(1), function.offset - float(slope @ origin))
    if not dimension < min(len(function.centres), EXACT_ROWS):
        return function

    from svr_lab.engine.solvers.low_rank import spanning_factor

    if not (factor := spanning_factor(Gram(gram.kernel, function.centres), int(dimension), progress)):
        return function
    weights = factor.weights(np.arange(len(function.centres)), function.coefficients, progress)
    short = Expansion(gram.kernel, factor.pivots, factor.coefficients(weights), function.offset)
    return short if np.abs(short(gram.x, progress) - solution.fitted).max() <= FAITHFUL * spread else function
