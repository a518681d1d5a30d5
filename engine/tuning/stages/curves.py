"""Shapes for a curve of few levels, where a kernel alone would know too little of what lies between them.

Most such curves are a straight line in the logistic function of x or of log x: saturation, growth, decay and dose
response all are, or are a part of one. So that warp is a candidate, alone and with a smooth departure from it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import group_means, ranks, thin
from svr_lab.engine.gp.hyperparameters import AMPLITUDE, KNEES, NOISE_FLOOR, ORIGINS, SHARPNESS, Hyperparameters
from svr_lab.engine.gp.optimiser import climb
from svr_lab.engine.gp.rows import Rows
from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.matern import Matern32, Matern52
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.svr.transform import Transform, bent, logistic
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.candidate import Candidate, growing, with_noise
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages.first import fresh
from svr_lab.engine.tuning.stages.kernels import POWER_LAW
from svr_lab.engine.tuning.study import Study

S_CURVE, DEPARTING = "part of an S-shaped curve", "an S-shaped curve with a smooth departure"
ON_LOGARITHM, ON_LOGARITHMS = " on a logarithmic scale", " on a logarithmic scale for both"
ON_LOG_TARGET = " on a logarithmic scale for the target"
# The positive levels must span this factor for a logarithm to be another scale, and the signal for its noise to grow.
LEAST_SPAN = 3.0
# Under an S, a blank lies this far below the lowest standard.
BLANK = 1e-6
MIDDLES, WIDTHS = np.linspace(-3, 3, 25), np.geomspace(0.08, 3, 10)
STEPS = 20


@dataclass(frozen=True)
class _Axis:
    """The scale of x for a smooth kernel and that for an S, and the log of the odds on it from the levels' spacing."""

    smooth: Transform
    steep: Transform
    odds: float
    suffix: str = ""


def try_shapes(search: Search) -> None:
    study = search.study
    if not (study.is_standard_curve and given.may_shape_inputs(study.settings)):
        return
    if not isinstance(search.best.hyperparameters.kernel, DistanceTerm):
        return
    axes, first = _axes(study), search.best
    search.best = replace(first, odds=axes[0].odds)
    few = _only_a_line(study)
    for rows in (first.rows, *_with_signal(search)):
        for candidate in _shapes(search, axes, rows):
            candidate = candidate if candidate.rows.signal is None else candidate.self_weighted(search.progress)
            search.shapes.append(candidate)
            search.offer_kernel(candidate, -math.inf if few and rows is first.rows else 0.0)


def _only_a_line(study: Study) -> bool:
    return len(study) < thresholds.FEWEST_FOR_A_CURVE or len(np.unique(study.samples.x)) < 3


def noise_may_grow(search: Search) -> bool:
    study = search.study
    enough = study.is_standard_curve and len(study) >= thresholds.FEWEST_FOR_GROWTH
    allowed = given.may_vary_tube(study.settings) and "proportional noise" not in search.skipped
    return enough and allowed and study.typical_error is None and not study.target.is_warped


def _with_signal(search: Search) -> Iterator[Rows]:
    """To start from, the size of the signal is that of the mean reading at each level."""
    study = search.study
    levels = study.specimens.labels if study.specimens.share_inputs else ranks(study.samples.x[:, 0])
    signal = np.abs(group_means(levels, study.samples.y))[levels] * study.target.gain
    if noise_may_grow(search) and signal.max() > LEAST_SPAN * signal.min():
        yield replace(search.best.rows, signal=signal)


def _axes(study: Study) -> list[_Axis]:
    x, plain = study.samples.x[:, 0], study.inputs[0]
    levels = np.unique(x)
    positive = levels[levels > 0]
    if levels[0] < 0 or len(positive) < 3 or positive[-1] < LEAST_SPAN * positive[0]:
        return [_Axis(plain, plain, 0.0)]
    logarithm = given.logarithm(x, ""), bent(positive, 0.0, BLANK * float(positive[0]))
    if plain.is_warped:
        return [_Axis(*logarithm, 0.0)]
    # Whoever chose the levels spaced them about evenly on the scale that they expected to matter.
    evenness = [float(np.log(np.diff(each) / np.ptp(each)).sum()) for each in (positive, np.log(positive))]
    odds = float(np.clip(evenness[1] - evenness[0], -thresholds.SPACING_ODDS, thresholds.SPACING_ODDS))
    return [_Axis(plain, plain, min(-odds, 0.0)), _Axis(*logarithm, min(odds, 0.0), ON_LOGARITHM)]


def _shapes(search: Search, axes: list[_Axis], base: Rows) -> Iterator[Candidate]:
    study, progress = search.study, search.progress
    kernel, x, y = study.settings.kernel, study.samples.x[:, 0], study.samples.y

    def on(transform: Transform) -> Rows:
        return replace(base, columns=transform.forward(x)[None])

    def plain(term: DistanceTerm | Linear, transform: Transform, suffix: str = "", odds: float = 0.0) -> Candidate:
        found = fresh(study, term, (transform,), study.target, on(transform), progress)
        return replace(found, name=found.name + suffix, odds=odds)

    if not kernel:
        yield plain(Linear(), study.inputs[0])
    if _only_a_line(study):
        return
    for axis in axes:
        for term in (named(kernel),) if kernel else (RBF(), Matern52(), Matern32()):
            assert isinstance(term, DistanceTerm)
            yield plain(term, axis.smooth, axis.suffix, axis.odds)
        if kernel:
            continue
        if axis.suffix:
            yield plain(Linear(), axis.smooth, axis.suffix, axis.odds)
        rows, odds = on(axis.steep), 0.0 if axis is axes[-1] else axis.odds / 2 - thresholds.PLAIN_S_ODDS
        evidence = climb(growing(_first_s(study, rows, axis.steep), rows), rows, progress, STEPS, 0.05)
        curve = Candidate(study, S_CURVE + axis.suffix, (axis.steep,), study.target, evidence, odds)
        yield curve
        start = replace(curve.hyperparameters, kernel=Linear() + Matern52())
        start = start.opened((AMPLITUDE, 1), *thresholds.DEPARTURE_PRIOR).opened((SHARPNESS, 1), 0.0, 1.0)
        yield curve.climbed(start, progress, STEPS, name=DEPARTING + axis.suffix)
    if not kernel and base.signal is None and y.min() > 0 and given.may_warp_target(study.samples, study.settings):
        yield from _on_log_target(search, axes, base)


def _on_log_target(search: Search, axes: list[_Axis], base: Rows) -> Iterator[Candidate]:
    """Over many decades a power law is a line there, and a peak is far smoother."""
    study, target = search.study, given.logarithm(search.study.samples.y, "")
    for axis in axes:
        own = study.rows((axis.smooth,), target)
        rows = replace(base, columns=own.columns, y=own.y)
        for term in (Matern52(), *([Linear()] if axis.smooth.is_warped and study.samples.x.min() > 0 else [])):
            found = fresh(study, term, (axis.smooth,), target, rows, search.progress)
            name = POWER_LAW if term.is_dot_product else found.name + (ON_LOGARITHMS if axis.suffix else ON_LOG_TARGET)
            yield replace(
                found, name=name, odds=(0.0 if term.is_dot_product else axis.odds) - thresholds.LOG_TARGET_ODDS
            )


def _first_s(study: Study, rows: Rows, scale: Transform) -> Hyperparameters:
    """From the middle and width, on a grid, at which a weighted line fits best."""
    some = np.flatnonzero(~rows.aside)
    some = some[thin(len(some), thresholds.BLOCK_ROWS)]
    weights = 1 / rows.variances[some]
    if rows.signal is not None:
        weights /= rows.signal[some] ** 2 + growing(Hyperparameters(Linear()), rows).size(NOISE_FLOOR) ** 2
    weights /= weights.sum()
    curves = logistic((rows.columns[0, some] - MIDDLES[:, None, None]) / WIDTHS[:, None])
    curves -= (curves @ weights)[..., None]
    y = rows.y[some] - rows.y[some] @ weights
    left = y**2 @ weights - (curves @ (weights * y)) ** 2 / (curves**2 @ weights + 1e-20)
    mean, spread = thresholds.HILL_WIDTH_PRIOR if scale.is_warped else thresholds.WIDTH_PRIOR
    mean += math.log(scale.gain) if scale.is_warped else 0.0
    priors = (MIDDLES[:, None] / thresholds.MIDDLE_SPREAD) ** 2 + ((np.log(WIDTHS) - mean) / spread) ** 2
    left = np.maximum(left, 1e-8 * (y**2 @ weights) + 1e-300)
    middle, width = np.unravel_index((len(some) * np.log(left) + priors).argmin(), left.shape)
    start = with_noise(Linear(), study, float(np.clip(left[middle, width] / (y**2 @ weights + 1e-300), 1e-6, 1)))
    start = replace(start, sigmoid=True).opened(KNEES, math.log(WIDTHS[width]), spread, mean)
    return start.opened(ORIGINS, MIDDLES[middle], thresholds.MIDDLE_SPREAD, 0.0)
