"""Dropping the terms of a sum, and the inputs of a term, that do nothing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from svr_lab.engine.gp.hyperparameters import AMPLITUDE, RELEVANCES, Hyperparameters
from svr_lab.engine.kernels.expression import S
from svr_lab.engine.kernels.kernel import Term, combined
from svr_lab.engine.progress import Progress
from svr_lab.engine.tuning import thresholds
from svr_lab.engine.tuning.candidate import Candidate
from svr_lab.engine.tuning.comparing import lead


def pruned(candidate: Candidate, progress: Progress, is_kept: Callable[[Term, int | None], bool]) -> Candidate:
    """The information on an amplitude is half the squared size of what its term fits, in units of what the rest of
    the model could explain away. `is_kept` is asked of a product's first term, and of each feature of an additive one.
    """
    evidence, start, kept, place = candidate.evidence, candidate.hyperparameters, [], 0
    for index, product in enumerate(start.kernel.products):
        term, sizes = product[0], evidence.information_on((AMPLITUDE, place))
        needed = sizes is None or sizes[0] > thresholds.IDLE_TERM or is_kept(term, None)
        own = evidence.information_on((RELEVANCES, place))
        if own is not None and term.profile == S:
            used = (own > thresholds.IDLE_INPUT) | [is_kept(term, column) for column in term.columns]
            needed = bool(used.any())
            start = _on_some_inputs(start, term, place, np.flatnonzero(used).tolist()) if needed else start
        kept += [index] if needed else []
        place += len(product)
    if not kept or (start := start.keeping(kept)).kernel == candidate.hyperparameters.kernel:
        return candidate
    simpler = candidate.climbed(start, progress, 0)
    return simpler if lead(simpler, candidate) > -thresholds.PRUNING_LOSS else candidate


def _on_some_inputs(start: Hyperparameters, term: Term, place: int, chosen: list[int]) -> Hyperparameters:
    narrower = replace(term, columns=tuple(term.columns[each] for each in chosen))
    products = tuple(tuple(narrower if each is term else each for each in product) for product in start.kernel.products)
    group = start.groups[RELEVANCES, place]
    return replace(start, kernel=combined(products)).changed(
        (RELEVANCES, place), values=group.values[chosen], mean=group.mean[chosen], places=np.arange(len(chosen))
    )
