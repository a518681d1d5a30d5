"""What a fit is held to: a direction along each input, and a range for the target."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats, group_means, ranks
from svr_lab.engine.solvers.limits import MAX_STORED_ROWS
from svr_lab.engine.svr.settings import UNBOUNDED
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.search import Search


def monotone_inputs(search: Search) -> tuple[tuple[int, int], ...]:
    """Those that were given or, on a curve, the direction that the data agree with."""
    study, settings = search.study, search.study.settings
    unasked = study.is_curve and not given.directions(study.table, settings) and "monotone" not in search.skipped
    if not (unasked and given.may_shape_inputs(settings) and settings.nu is None):
        return given.monotone(study.table, settings)
    if search.has_won("series"):
        return ()
    # Each step of the method that holds a curve monotone passes over all rows, which by then hold it well themselves.
    if len(study.table) > thresholds.MOST_MONOTONE_ROWS:
        return ()
    # Every row of a fit without a tube is free, and the method that holds a curve monotone can't take so many.
    if (search.lopsided or settings.slack == 2) and len(study.table) > MAX_STORED_ROWS:
        return ()
    fall, rise = steepest_turns(search)
    return () if (fall > 1) == (rise > 1) else ((0, 1 if rise > 1 else -1),)


def steepest_turns(search: Search) -> tuple[float, float]:
    """The clearest fall and the clearest rise between two stretches of the rows, over what chance allows."""
    best, study = search.best, search.study
    kept, evidence = ~best.rows.aside, best.evidence
    levels, weights = ranks(study.samples.x[kept, 0]), 1 / evidence.variances[kept]
    means, counts = group_means(levels, best.rows.y[kept], weights), np.bincount(levels)
    shared = best.specimen_ratio * counts * study.specimens.share_inputs
    variances = (
        (1 + shared)
        / np.bincount(levels, weights)
        * (max(evidence.sigma, 1e-7) * min(search.doubt, thresholds.MOST_DOUBT)) ** 2
    )
    # The more stretches there are, the further the worst of them strays by chance.
    allowed = thresholds.REAL_TURN + max(math.sqrt(4 * math.log(len(means))) - 3, 0)
    return _clearest_fall(means, variances) / allowed, _clearest_fall(-means, variances) / allowed


def _clearest_fall(means: Floats, variances: Floats) -> float:
    """In standard errors, between stretches of 1, 2, 4 and more levels."""
    totals, weights = (np.r_[0, np.cumsum(each / variances)] for each in (means, np.ones(len(means))))
    clearest, width = 0.0, 1
    while 2 * width <= len(means):
        if width == 1:
            middles, errors = means, np.sqrt(variances)
        else:
            sums = np.maximum(weights[width:] - weights[:-width], 1e-12 * weights[-1])
            middles, errors = (totals[width:] - totals[:-width]) / sums, sums**-0.5
        # For each stretch, the earlier one whose lower bound is highest.
        bounds = (middles - thresholds.REAL_TURN / 2 * errors)[:-width]
        records = np.maximum.accumulate(np.where(bounds == np.maximum.accumulate(bounds), np.arange(len(bounds)), 0))
        falls = (middles[records] - middles[width:]) / np.hypot(errors[records], errors[width:])
        clearest, width = max(clearest, float(falls.max())), 2 * width
    return clearest


def range_of(search: Search) -> tuple[float, float]:
    """Unless it is given: from 0 up, for noisy readings of which none is negative."""
    study = search.study
    if study.settings.range or given.is_textbook(study.settings) or search.best.is_exact:
        return given.target_range(study.table, study.settings)
    ordinary = study.table.y[~np.isin(study.table.rows, study.wild_targets)]
    return (0.0, math.inf) if ordinary.min() >= 0 else UNBOUNDED
