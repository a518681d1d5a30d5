"""The noise: whether it grows with the signal, is shared within specimens or varies with the inputs, and its shape."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.gp.hyperparameters import NOISE_FLOOR, SPECIMEN
from svr_lab.engine.noise.heteroscedastic import fit_log_size
from svr_lab.engine.noise.shape import noise_shape, reading_step
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.record import decided
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages.curves import noise_may_grow
from svr_lab.engine.tuning.stages.outliers import far_rows

CONSTANT, PROPORTIONAL, VARYING = "constant", "proportional", "varying"
# In standard deviations. Rounding to this step would leave as much error as there is.
COARSEST_STEP = 12**0.5
SHARED, INDEPENDENT = "shared", "independent"


def settle_growth(search: Search) -> None:
    """For the shape of curve that has won, noise that grows with the signal against noise that doesn't."""
    best, study = search.best, search.study
    asked = study.settings.proportional
    possible = study.is_curve and study.typical_error is None and not best.target.is_warped
    if not possible or not (asked or noise_may_grow(search)):
        return
    proportional = best.self_weighted(search.progress)
    if asked:
        search.best = proportional if math.isfinite(proportional.evidence.cost) else best
        search.note(decided("noise size", PROPORTIONAL, "given"))
        return
    if best.rows.signal is not None:
        plain = replace(best.rows, signal=None)
        search.best = best.climbed(best.hyperparameters.without(NOISE_FLOOR), search.progress, 8, plain)
    search.offer("noise size", CONSTANT, PROPORTIONAL, proportional)


def settle_specimens(search: Search) -> None:
    """Every candidate has allowed for an error that a specimen's readings share. It goes if it has earned nothing."""
    best = search.best
    if SPECIMEN in best.hyperparameters.groups:
        simpler = best.climbed(best.hyperparameters.without(SPECIMEN), search.progress, 6)
        search.offer("specimen error", SHARED, INDEPENDENT, simpler)


def let_the_size_vary(search: Search) -> None:
    best, study = search.best, search.study
    if not given.may_vary_tube(study.settings) or study.settings.proportional or study.typical_error:
        return
    if best.is_exact or best.rows.signal is not None:
        return
    scaled = encode(study.features, study.samples.x, best.kernel_and_inputs()[1])
    labels = [place for place, feature in enumerate(study.features) if feature.is_label]
    if not (size := fit_log_size(scaled, best.standard_residuals(), thresholds.VARYING_NOISE_GAIN, labels)):
        return
    variances = study.variances * np.exp(2 * size.held_out)
    # An outlier stays one unless its neighbourhood is as noisy.
    aside = best.rows.aside & far_rows(best, best.standard_residuals(variances))
    varied = best.refitted(search.progress, variances=variances, aside=aside)
    # Weights that are read from lopsided noise lean against its tail, so there they must really help.
    margin = thresholds.LOPSIDED_VARYING_MARGIN if search.lopsided else thresholds.VARYING_MARGIN
    if not varied.is_exact and search.offer("noise size", CONSTANT, VARYING, varied, margin):
        search.log_ratio = size.log_ratio


def find_the_shape(search: Search) -> None:
    best = search.best
    if not search.lopsided:
        step = reading_step(search.study.samples.y) / (best.evidence.sigma * best.target.step)
        search.shape = noise_shape(best.standard_residuals(), 0.0 if best.is_exact else min(step, COARSEST_STEP))
