"""Dropping the terms of a sum, and the inputs of a term, that earn nothing."""

import math

import numpy as np

from svr_lab.engine.arrays import Bools
from svr_lab.engine.gp.hyperparameters import AMPLITUDE, RELEVANCES, SHARPNESS, Hyperparameters, Key, power_of
from svr_lab.engine.kernels.expression import S
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.progress import Progress
from svr_lab.engine.tuning import thresholds
from svr_lab.engine.tuning.asked_terms import AskedTerms
from svr_lab.engine.tuning.candidate import Candidate
from svr_lab.engine.tuning.comparing import lead

# Up to this weight on an input, a term is nearly linear in it, so the worth of the input can be extrapolated.
SMALL_WEIGHT = 0.3


def pruned(candidate: Candidate, progress: Progress, asked: AskedTerms, hedging: bool = False) -> Candidate:
    """Parts that are needless one by one may stand in for each other, so the result must pass the rule too.

    A sum that is `hedging` loses only its idle parts.
    """
    kernel = candidate.hyperparameters.kernel.confined(len(candidate.study.used))
    tries = [(thresholds.HARMFUL_PART, thresholds.PRUNING_MARGIN), (math.inf, thresholds.IDLE_MARGIN)]
    for harm, margin in tries[hedging:]:
        start = _without_needless_parts(candidate, asked, harm)
        if start is None or start.kernel == kernel:
            break
        simpler = candidate.climbed(start, progress, 0)
        if lead(simpler, candidate) > margin:
            return simpler
    return candidate


def _without_needless_parts(candidate: Candidate, asked: AskedTerms, harm: float) -> Hyperparameters | None:
    start, kept, place = candidate.hyperparameters.confined(len(candidate.study.used)), list[list[int]](), 0
    for product in start.kernel.products:
        first, factors = place, []
        for term in product:
            used = _needed_inputs(candidate, place, term, harm) | np.array(asked.of(product, term.columns), bool)
            if used.any() and not used.all():
                start = start.narrowed(place, np.flatnonzero(used).tolist())
            factors += [place] if used.any() else []
            place += 1
        whole = _are_needed(candidate, (AMPLITUDE, first), 1, harm)
        is_asked = any(asked.of(product, product[0].columns))
        if factors and (whole is None or whole[0] or is_asked):
            kept.append(sorted({first, *factors}))  # the first factor holds the amplitude
    return start.keeping(kept) if kept else None


def _needed_inputs(candidate: Candidate, place: int, term: Term, harm: float) -> Bools:
    weights = candidate.hyperparameters.weights(place, term, len(candidate.study.used))
    needed = _are_needed(candidate, (RELEVANCES, place), power_of(term), harm)
    if needed is None or len(needed) != len(weights):
        needed = _are_needed(candidate, (SHARPNESS, place), power_of(term), harm)
    return np.ones(len(weights), bool) if needed is None else needed | ((weights > SMALL_WEIGHT) & (term.profile != S))


def _are_needed(candidate: Candidate, key: Key, power: int, harm: float) -> Bools | None:
    """Each value of the group is the log of a weight, over `power`. The cost is taken as a parabola in that weight."""
    if (found := candidate.evidence.along(key)) is None:
        return None
    slopes, curvatures = found[0] / power, found[1] / power**2
    loss = curvatures / 2 - slopes
    return (loss > -harm) & ((curvatures > thresholds.IDLE_PART) | (loss > thresholds.IDLE_PART))
