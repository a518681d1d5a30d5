"""What gaps do to a first fit: which of them tell about the target, and how much noisier they make a row."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, thin
from svr_lab.engine.data.folds import split
from svr_lab.engine.errors import Refusal
from svr_lab.engine.preparing.gap_errors import gap_variances, split_errors
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.preparation import Preparation
from svr_lab.engine.svr.refits import held_out

FEWEST_ROWS, JUDGED_ROWS = 12, 1000
FEWEST_GAPS, MOST_MARKERS = 5, 8
# The chance that a table whose gaps tell nothing gets a marker.
FALSE_MARKERS = 0.1
# Weights that differ by less than this are not worth another search.
LEAST_ADDED_VARIANCE = 0.25
LEAST_NOISE_SHARE = 0.1
# The factor by which the added variance must grow, for a search after the second.
UNSETTLED = 2.0
LARGEST_ADDED_VARIANCE = 1e4


def with_gap_effects(fit: Fit, seed: int, progress: Progress) -> Preparation:
    """The fit's own preparation, if its gaps do too little to be allowed for, or already are."""
    model, preparation = fit.model, fit.model.plan.preparation
    if len(fit.samples) < FEWEST_ROWS:
        return preparation
    samples = fit.samples.take(thin(len(fit.samples), JUDGED_ROWS, seed))
    try:
        predicted = held_out(samples, replace(model.plan, solver="auto"), split(samples, 4, seed), progress)
    except Refusal:
        return preparation
    scored = samples.tells_against(predicted) & ~np.isin(samples.rows, model.plan.set_aside)
    x, errors = samples.x[scored], (model.plan.target.forward(samples.y) - model.plan.target.forward(predicted))[scored]
    empty = np.isnan(x) & [heading.kind != "category" for heading in samples.inputs]
    if not (empty.any() and errors.any()):
        return preparation
    errors = np.clip(errors, *np.quantile(errors, (0.01, 0.99)))
    marked, errors = _telling_gaps(empty, errors)
    variances = gap_variances(model, x)
    own, factor = split_errors(errors, variances)
    # Held-out errors hold the fit's own error too, while σ may fall short of the noise.
    own = max(min(own, (model.plan.noise.sigma / model.plan.target.step) ** 2), LEAST_NOISE_SHARE * own, 1e-300)
    added = np.minimum(_shares(empty, variances) * factor / own, LARGEST_ADDED_VARIANCE)
    if (before := preparation.gap_variances) is not None:
        settled = np.mean(empty @ added) < UNSETTLED * np.mean(empty @ before) + LEAST_ADDED_VARIANCE
        return preparation if settled else replace(preparation, gap_variances=added)
    if not marked and (empty @ added).max() < LEAST_ADDED_VARIANCE:
        return preparation
    return replace(preparation, marked=tuple(sorted(marked)), gap_variances=added)


def _telling_gaps(empty: Bools, errors: Floats) -> tuple[list[int], Floats]:
    """The inputs whose gaps go with errors on one side, by Welch's test, and the errors that their markers leave."""
    from scipy.special import stdtrit

    marked, gaps = list[int](), empty.sum(axis=0)
    tested = np.flatnonzero(np.minimum(gaps, len(empty) - gaps) >= FEWEST_GAPS)
    sides = (empty[:, tested], ~empty[:, tested])
    counts = np.array([side.sum(axis=0) for side in sides])
    limits = stdtrit(counts.min(axis=0) - 1, 1 - FALSE_MARKERS / 2 / max(len(tested), 1))
    while len(tested) and len(marked) < MOST_MARKERS:
        means, squares = (np.array([each @ side for side in sides]) / counts for each in (errors, errors**2))
        doubts = np.sqrt(np.maximum(((squares - means**2) / (counts - 1)).sum(axis=0), 1e-300))
        clearness = np.abs(means[0] - means[1]) / doubts / limits
        if clearness[best := int(clearness.argmax())] < 1 or tested[best] in marked:
            break
        marked.append(int(tested[best]))
        errors = errors - np.where(sides[0][:, best], *means[:, best])
    return marked, errors


def _shares(empty: Bools, variances: Floats) -> Floats:
    """For each input, what its gaps add to a row's variance: a fit that can't go negative, by Richardson and Lucy."""
    gaps = empty.astype(float)
    shares, counts = np.ones(gaps.shape[1]), np.maximum(gaps.sum(axis=0), 1)
    for _ in range(30):
        shares *= (variances / np.maximum(gaps @ shares, 1e-300) * gaps.any(axis=1)) @ gaps / counts
    return shares
