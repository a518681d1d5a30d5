"""Narrow peaks and dips of a curve, which the tuning's sample was too sparse to show or took for outliers."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, thin
from svr_lab.engine.gp.hyperparameters import AMPLITUDE, KNEES, NOISE_FLOOR, ORIGINS, SHARPNESS
from svr_lab.engine.gp.optimiser import climb
from svr_lab.engine.kernels.local import Local
from svr_lab.engine.noise.shape import OUTLIER_DISTANCE, robust_size
from svr_lab.engine.noise.wild_values import neighbours_agree
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.candidate import Candidate, in_blocks
from svr_lab.engine.tuning.search import Search

# More stretches than this are the texture of the curve or of its noise, and not features.
MOST_FEATURES = 12
ROWS_ABOUT_A_FEATURE = 120


def offer_narrow_features(search: Search, fit: Fit) -> bool:
    """Whether a term for each stretch that the fit misses has made a better candidate."""
    study, best = search.study, search.best
    if not (study.is_curve and given.may_shape_inputs(study.settings) and study.settings.kernel is None):
        return False
    if (
        study.is_standard_curve
        or best.is_exact
        or "narrow features" in search.skipped
        or fit.samples is not study.table
    ):
        return False
    if not 0 < len(stretches := _missed_stretches(search, fit)) <= MOST_FEATURES:
        return False
    near = np.concatenate([around[thin(len(around), ROWS_ABOUT_A_FEATURE)] for _, around in stretches])
    wider = study.including(near)
    # The warp stays as it was, so that each term's centre keeps its place.
    kernel, inputs = best.kernel_and_inputs()
    rows = wider.rows(inputs, best.target)
    aside = np.isin(wider.samples.rows, np.setdiff1d(study.samples.rows[best.rows.aside], fit.samples.rows[near]))
    ratios = fit.model.plan.noise.ratio(rows.columns.T)
    plain = best.hyperparameters.without(KNEES, ORIGINS)
    rows = replace(rows, aside=aside, variances=rows.variances * ratios**2, signal=None)
    rows = in_blocks(plain := plain.without(NOISE_FLOOR), rows, thresholds.LARGE_BLOCK_ROWS)
    holder = Candidate(wider, best.name, inputs, best.target, climb(plain, rows, search.progress, 0))

    start, scaled = plain, fit.model.scaled(fit.samples.x)[:, 0]
    misses = best.target.forward(fit.samples.y) - best.target.forward(fit.fitted)
    for place, (inside, _) in enumerate(stretches, len(kernel.terms)):
        reach = float(np.ptp(scaled[inside])) or 1e-6
        start = replace(
            start, kernel=start.kernel + Local(centre=float(scaled[inside].mean()), fading=0.2, columns=(0,))
        )
        size = np.abs(misses[inside]).max() ** 2 / best.evidence.signal_variance
        start = start.opened((AMPLITUDE, place), math.log(size), 2.0)
        start = start.opened((SHARPNESS, place), -2 * math.log(reach / 2), 2.0)
    before, search.best = search.best, holder
    if search.offer("narrow features", "passed over", "fitted", holder.climbed(start, search.progress, 12)):
        search.amend("narrow features", figures=(("count", len(stretches)),))
        search.shape = None
        return True
    search.best = before
    return False


def _missed_stretches(search: Search, fit: Fit) -> list[tuple[Ints, Ints]]:
    """For each stretch along the input in which the rows all miss by far on one side, its rows and those around it."""
    samples, plan = fit.samples, fit.model.plan
    residuals = plan.target.forward(samples.y) - plan.target.forward(fit.fitted)
    size = max(robust_size(residuals[:: len(residuals) // 5000 + 1]), plan.noise.sigma / plan.target.step)
    ordinary = samples.measured & ~np.isin(samples.rows, search.study.wild_targets)
    if np.count_nonzero(ordinary & (np.abs(residuals) > OUTLIER_DISTANCE * size)) < 3:
        return []
    residuals *= ordinary / (size * plan.noise.ratio(fit.model.scaled(samples.x)))
    order = np.argsort(samples.x[:, 0], kind="stable")
    agree = neighbours_agree(samples.x[:, 0], residuals)[order]
    edges = np.flatnonzero(np.diff(agree, prepend=False, append=False)).reshape(-1, 2)
    return [
        (order[first:stop], order[max(3 * first - 2 * stop, 0) : 3 * stop - 2 * first])
        for first, stop in edges
        if _is_far(residuals[order[first:stop]])
    ]


def _is_far(residuals: Floats) -> bool:
    middle = float(np.median(np.abs(residuals)))
    return middle > OUTLIER_DISTANCE and middle * math.sqrt(len(residuals)) > thresholds.REAL_FEATURE
