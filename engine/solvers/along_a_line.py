"""Sums of kernels in a time that grows only with the rows: those with a recurrence, few features, or both."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.kernel import FeatureMap, Term
from svr_lab.engine.progress import Progress

# A feature costs about as much, for each row, as so many values of the kernel.
VALUES_FOR_A_FEATURE = 12

Summing = Callable[[Floats], Floats]


def has_recurrence(term: Term, inputs: int) -> bool:
    return term.width(inputs) == 1 and term.recurrence is not None


def may_separate(product: tuple[Term, ...], inputs: int) -> bool:
    others = [term for term in product if not (term.separates and term.width(inputs) == 1)]
    return len(others) <= 1 and all(has_recurrence(term, inputs) for term in others)


def separated_sums(
    product: tuple[Term, ...], sources: Floats, weights: Floats, targets: Floats, progress: Progress
) -> Floats | None:
    """Σⱼ weightⱼ k(sourceⱼ, targetᵢ), unless the product has too many features for this to pay."""
    inputs, maps = sources.shape[1], list[list[tuple[FeatureMap, int]]]()
    most = len(sources) * len(targets) // ((len(sources) + len(targets)) * VALUES_FOR_A_FEATURE)
    summing: Summing = np.sum
    for term in product:
        (column,) = term.indices(inputs).tolist()
        if has_recurrence(term, inputs):
            summing = _recurring(term, sources[:, column].astype(float), targets[:, column].astype(float))
        elif (own := term.feature_maps(sources[:, column], most)) is None:
            return None
        else:
            maps.append([(each, column) for each in own])
    if math.prod(map(len, maps)) > most:
        return None
    sums = np.zeros(len(targets))
    for factors in itertools.product(*maps):
        at_sources, at_targets = (math.prod(each(rows[:, k]) for each, k in factors) for rows in (sources, targets))
        sums += at_targets * summing(weights * at_sources)
        progress.check()
    return sums


def _recurring(term: Term, sources: Floats, targets: Floats) -> Summing:
    from svr_lab.engine.solvers.compiled.line_sums import add_side

    assert term.recurrence
    rate, polynomial = term.recurrence
    shape, order = (rate, *map(float, (*polynomial, 0, 0)[1:3])), sources.argsort()
    rising, below = sources[order], sources[order].searchsorted(targets)

    def summing(weights: Floats) -> Floats:
        out, weights = np.zeros(len(targets)), term.amplitude * weights[order].astype(float)
        add_side(rising, weights, targets, below - 1, *shape, out)
        add_side(rising[::-1].copy(), weights[::-1].copy(), targets, len(rising) - below - 1, *shape, out)
        return out

    return summing
