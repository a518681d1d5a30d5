"""Logarithm-like scales for skewed columns: first guesses, for the likelihood to refine."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.gp.hyperparameters import KNEES, ORIGINS, Hyperparameters
from svr_lab.engine.noise.shape import is_piled, skew
from svr_lab.engine.svr.transform import Transform, bent
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.candidate import Candidate
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages.scales import is_free_form

LEAST_SKEW = 0.5
LONG_TAIL = 1.0
# With this few inputs the rows can also tell where a warp should be centred, and an even input is worth trying.
FEW_INPUTS = 2
# A knee is at least this share of the way from the short end to the median.
LEAST_KNEE = 0.05
EVEN_KNEE = 1.5
TARGET_SHIFTS = np.array([0.01, 0.03, 0.1, 0.3, 1, 3])
PLAIN, WARPED = "plain", "logarithm-like"


def warp_inputs(search: Search) -> None:
    best, study = search.best, search.study
    may_warp = is_free_form(best) and given.may_shape_inputs(study.settings)
    if may_warp and len(study.numbers) <= thresholds.MOST_WARPED_INPUTS and (start := _with_input_warps(best)):
        search.offer("input warps", PLAIN, WARPED, best.climbed(start, search.progress, 8), thresholds.WARP_MARGIN)
        owners = [study.samples.inputs[each.input].name for each in study.features]
        search.amend("input warps", subjects=tuple(owners[each] for each in study.used[start.groups[KNEES].places]))


def warp_target(search: Search) -> None:
    """A power law needs both kinds of warp at once, so the inputs' are tried again under the target's."""
    best, study = search.best, search.study
    if not (
        is_free_form(best) and given.may_warp_target(study.samples, study.settings) and (warp := _for_target(best))
    ):
        return
    y = warp.forward(study.samples.y)
    rows = replace(best.rows, y=y - y.mean())
    trial = search.fork(best.climbed(best.hyperparameters, search.progress, 6, rows, target=warp))
    if KNEES not in best.hyperparameters.groups and "input warps" not in search.skipped:
        warp_inputs(trial)
    if search.offer("target warp", PLAIN, WARPED, trial.best, thresholds.TARGET_WARP_MARGIN):
        for decision in trial.decisions:
            search.note(decision)
    search.amend("target warp", subjects=(study.samples.target.name,))


def _with_input_warps(best: Candidate) -> Hyperparameters | None:
    """A skewed input is bent like a logarithm from its short end, and an even one stretched about its middle."""
    columns = best.rows.columns
    study, timeline = best.study, best.study.timeline
    skews, few = skew(columns), len(study.numbers) <= FEW_INPUTS
    skewed, plain = np.abs(skews) > LEAST_SKEW, [not best.inputs[feature].is_warped for feature in study.used]
    # Time runs evenly, or its cycles would not.
    time = timeline.input if timeline and not study.is_curve and (timeline.is_date or timeline.given) else None
    plain &= np.array([not (each := study.features[place]).is_label and each.input != time for place in study.used])
    chosen = np.flatnonzero(_over_two_values(columns) & (skewed | few) & plain)
    if not len(chosen):
        return None
    origins = np.where(
        skewed, np.where(skews > 0, columns.min(axis=1), columns.max(axis=1)), np.median(columns, axis=1)
    )
    knees = np.where(skewed, _symmetrising_knees(np.abs(columns - origins[:, None])), EVEN_KNEE)
    start = best.hyperparameters.opened(KNEES, np.log(knees[chosen]), thresholds.KNEE_SPREAD, places=chosen)
    return start.opened(ORIGINS, origins[chosen], thresholds.ORIGIN_SPREAD * few, places=chosen)


def _for_target(best: Candidate) -> Transform | None:
    """For a skewed target whose errors grow towards its long tail, the warp that makes them most even."""
    y, lean = best.study.samples.y, float(skew(best.rows.y))
    # On a warp, targets that are piled on a floor would pass for readings without noise.
    if abs(lean) < LEAST_SKEW or is_piled(y):
        return None
    side, end = math.copysign(1, lean), float(y.min() if lean > 0 else y.max())
    reach, sizes = float(np.abs(y - end).mean()), np.abs(best.standard_residuals())
    expected = np.maximum((y - best.errors - end) * side / reach, 0) + TARGET_SHIFTS[:, None]
    costs = np.log((sizes / expected).mean(axis=1)) + np.log(expected).mean(axis=1)
    if costs.min() > math.log(sizes.mean()):
        return None
    return _shifted_logarithm(y, end, side * float(TARGET_SHIFTS[costs.argmin()]) * reach)


def has_long_tail(values: Floats) -> bool:
    return bool(_over_two_values(values) and skew((values - values.min()) / np.ptp(values)) > LONG_TAIL)


def symmetrising(values: Floats) -> Transform:
    """The warp that makes a long upper tail about symmetric. Other columns are hardly bent within their range."""
    low, length = float(values.min()), float(np.ptp(values))
    if not has_long_tail(values):
        return _shifted_logarithm(values, low, 2 * length)
    distances = (values - low) / length
    size = float(distances.std())
    return _shifted_logarithm(values, low, float(_symmetrising_knees(distances[None] / size)[0]) * size * length / 2)


def _over_two_values(values: Floats) -> Bools:
    low, high = values.min(axis=-1, keepdims=True), values.max(axis=-1, keepdims=True)
    return np.asarray(((values > low) & (values < high)).any(axis=-1))


def _shifted_logarithm(values: Floats, end: float, shift: float) -> Transform:
    """Bent this far short of the data, asinh has the slope of log(distance from the end + shift)."""
    knee = shift / math.sqrt(2)
    return bent(values, end - knee, abs(knee))


def _symmetrising_knees(distances: Floats) -> Floats:
    """For each row of distances from the short end, about the shift that makes their logarithms symmetric."""
    places = np.round(np.array([0.05, 0.5, 0.95]) * (distances.shape[1] - 1)).astype(int)
    low, middle, high = np.sort(distances, axis=1)[:, places].T
    shifts = (middle**2 - low * high) / np.maximum(low + high - 2 * middle, 1e-12)
    # Where most rows lie at the end itself, there is no bulk to spread out.
    return np.where(middle > 0, np.clip(2 * shifts, LEAST_KNEE * middle, 2), 0.1)
