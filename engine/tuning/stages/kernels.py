"""How rough the function is, and whether a straight line will do."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import root_mean_square
from svr_lab.engine.gp.hyperparameters import sharpness_at
from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.matern import Laplacian, Matern32
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.candidate import Candidate
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages.first import WIDTH, fresh
from svr_lab.engine.tuning.stages.scales import is_free_form
from svr_lab.engine.tuning.stages.warps import has_long_tail, symmetrising
from svr_lab.engine.tuning.study import Study

POWER_LAW = "a straight line on logarithm-like scales"
ROWS_FOR_STEPS = 25
# A power law magnifies the errors of its exponents, so it needs this many rows for each. And with many inputs, some
# new row is extreme in several at once.
ROWS_PER_EXPONENT, MOST_EXPONENTS = 5, 15


def only_rbf_is_quick(study: Study) -> bool:
    cheap = (
        RBF.name in given.open_kernels(study.settings)
        and RBF().may_have_low_rank(len(study.used), 0)
        and not study.labels
    )
    return cheap and len(study.table) > 2 * len(study)


def choose_roughness(search: Search) -> None:
    """From the middling Matérn 5/2, go smoother; failing that, rougher for as long as it helps."""
    middling, study = search.best, search.study
    if not is_free_form(middling) or len(given.open_kernels(study.settings)) == 1:
        return
    if search.offer_kernel(
        _with_kernel(middling, RBF(), search), thresholds.LOW_RANK_MARGIN * only_rbf_is_quick(study)
    ):
        rougher = False
    else:
        rougher = search.offer_kernel(_with_kernel(middling, Matern32(), search), thresholds.ROUGHNESS_MARGIN)
    # On several inputs the Laplacian is not just rougher: it lets each input step by itself, as a tree does.
    if rougher or (len(study.used) > 1 and len(study) >= ROWS_FOR_STEPS):
        start = search.best if rougher else middling
        search.offer_kernel(_with_kernel(start, Laplacian(), search), thresholds.ROUGHNESS_MARGIN)


def _with_kernel(base: Candidate, kernel: DistanceTerm, search: Search) -> Candidate:
    old, gamma = base.hyperparameters, given.searched_gamma(base.study.settings)
    first = old.kernel.terms[0]
    assert isinstance(first, DistanceTerm)
    start = replace(old, kernel=old.kernel.with_term(0, replace(kernel, columns=first.columns)))
    if gamma is None:
        start = start.moved(WIDTH, math.log(old.size(WIDTH)) + kernel.log_sharpness - first.log_sharpness)
    else:
        start = start.opened(WIDTH, math.log(sharpness_at(kernel, gamma)), 0.0)
    return base.climbed(start, search.progress, 6, name=kernel.label)


def refine(search: Search) -> None:
    if is_free_form(search.best):
        search.best = search.best.regrouped(search.study.large_block_rows, search.progress, 3)


def _may_be_a_line(search: Search) -> bool:
    """A line has no bound on how far one wild input can tilt it."""
    study = search.study
    names = given.open_kernels(study.settings)
    return Linear.name in names and len(names) > 1 and not len(study.wild_inputs)


def _is_plainly_curved(best: Candidate) -> bool:
    """Whether even the line that is fitted to all the rows misses them by far more than this misses left-out ones."""
    rows, y = best.rows, best.study.samples.y * best.study.target.gain
    if len(y) <= max(thresholds.FEW_ROWS, 4 * len(rows.columns)) or best.study.labels:
        return False
    z, y = rows.columns - rows.columns.mean(axis=1, keepdims=True), y - y.mean()
    left = y - np.linalg.lstsq(z @ z.T, z @ y)[0] @ z
    factor = min(thresholds.PLAINLY_CURVED, 1 + thresholds.HOPELESS_LINE / len(y))
    return root_mean_square(left) > factor * root_mean_square(best.errors * best.study.target.gain)


def try_a_line(search: Search) -> None:
    study = search.study
    if _may_be_a_line(search) and is_free_form(search.best) and not _is_plainly_curved(search.best):
        few = len(study) < thresholds.FEWEST_FOR_A_CURVE
        _offer_line(search, line_on(search, study.inputs, study.target), -math.inf if few else thresholds.LINE_MARGIN)


def try_a_power_law(search: Search) -> None:
    """Where the target and some inputs have long tails."""
    samples, settings = search.study.samples, search.study.settings
    if not (_may_be_a_line(search) and given.may_warp_target(samples, settings) and given.may_shape_inputs(settings)):
        return
    if len(samples) < ROWS_PER_EXPONENT * len(search.study.used) or search.study.is_standard_curve:
        return
    study = search.study
    if len(study.numbers) > MOST_EXPONENTS:
        return
    columns, inputs = encode(study.features, samples.x).T, list(study.inputs)
    if not (has_long_tail(samples.y) and any(map(has_long_tail, columns[study.used[list(study.numbers)]]))):
        return
    # Every number is bent, since along one that is not the fit would grow exponentially beyond the data.
    for feature, source in enumerate(search.study.features):
        if source.kind == "value" and feature in search.study.used and not inputs[feature].is_warped:
            inputs[feature] = symmetrising(columns[feature])
    law = replace(line_on(search, tuple(inputs), symmetrising(samples.y)), name=POWER_LAW)
    _offer_line(search, law, thresholds.WARP_MARGIN)


def line_on(search: Search, inputs: tuple[Transform, ...], target: Transform) -> Candidate:
    """In the blocks of the best candidate, so that their evidences can be compared."""
    own = search.study.rows(inputs, target)
    rows = replace(search.best.rows, columns=np.ascontiguousarray(own.columns), y=own.y)
    return fresh(search.study, Linear(), inputs, target, rows, search.progress)


def _offer_line(search: Search, line: Candidate, margin: float) -> None:
    search.shapes.append(line)
    if search.offer_kernel(line, margin):
        search.supersede("length scales", "input warps", "target warp")
