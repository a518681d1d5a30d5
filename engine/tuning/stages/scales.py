"""A length scale for each input: automatic relevance determination (ARD)."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.gp.hyperparameters import RELEVANCES
from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.candidate import Candidate, in_blocks
from svr_lab.engine.tuning.comparing import lead
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages.first import WIDTH, with_categories, with_kernel

OWN_SCALES = (RELEVANCES, 0)
SHARED, OWN = "one for all", "one for each"
# The sharpness at which the fit can bend along a standardised input, and that which all the others then share.
BENDING, FAINT = 0.7, 0.3

BINS = 6
FEWEST_ROWS = 30
# χ² with 5 degrees of freedom exceeds this about once in 1,000 times. Testing more inputs raises the bar.
SIGNIFICANCE = 20.0
MOST_FOUND = 10


def is_free_form(candidate: Candidate) -> bool:
    """Whether its kernel is one that falls off with distance, on more rows than a standard curve has."""
    shaped = candidate.study.is_standard_curve and given.may_shape_inputs(candidate.study.settings)
    return isinstance(candidate.hyperparameters.kernel.terms[0], DistanceTerm) and not shaped


def _may_scale(best: Candidate) -> bool:
    return is_free_form(best) and given.may_shape_inputs(best.study.settings) and len(best.study.numbers) > 1


def scale_each_input(search: Search) -> None:
    best, inputs = search.best, len(search.study.numbers)
    if _may_scale(best) and inputs <= thresholds.MOST_SCALED_INPUTS:
        start = best.hyperparameters.opened(OWN_SCALES, 0.0, thresholds.ALIKE_SPREAD, places=np.arange(inputs))
        alike = best.climbed(start, search.progress, 12)
        if search.offer("length scales", SHARED, OWN, alike) and lead(alike, best) > thresholds.UNLIKE_LEAD:
            start = alike.hyperparameters.changed(OWN_SCALES, spread=thresholds.RELEVANCE_SPREAD)
            search.offer(
                "length scales", SHARED, OWN, best.climbed(start, search.progress, 8), thresholds.UNLIKE_MARGIN
            )
        search.best = search.best.regrouped(thresholds.BLOCK_ROWS, search.progress, 0)


def find_overlooked_inputs(search: Search) -> None:
    """Among many inputs, the likelihood has no slope towards one that acts only through a bend. Start afresh there."""
    best, inputs = search.best, len(search.study.numbers)
    if not _may_scale(best):
        return
    old, kernel = best.hyperparameters, best.hyperparameters.kernel.terms[0]
    sharpness = np.full(inputs, old.size(WIDTH))
    if own := old.groups.get(OWN_SCALES):
        sharpness[own.places] *= np.exp(own.values)
    found = telling_features(best.rows.columns[list(best.study.numbers)], best.evidence.leave_specimen_out)
    if not len(found := found[sharpness[found] < BENDING / 2]):
        return
    shared, places = FAINT / math.sqrt(inputs), np.arange(inputs) if inputs <= thresholds.MOST_SCALED_INPUTS else found
    values = np.where(np.isin(places, found), math.log(BENDING / shared), 0.0)
    start = with_categories(with_kernel(kernel, best.study, shared, shared), best.study)
    start = start.opened(OWN_SCALES, values, thresholds.RELEVANCE_SPREAD, places=places)
    rows = in_blocks(start, best.rows, thresholds.BLOCK_ROWS)
    search.offer("length scales", SHARED, OWN, best.climbed(start, search.progress, 12, rows))


def telling_features(columns: Floats, residuals: Floats) -> Ints:
    """The features, each a row of `columns`, along which the residuals' mean changes in any way, the clearest first."""
    rows = len(residuals)
    if rows < FEWEST_ROWS:
        return np.empty(0, np.int64)
    ranks = np.argsort(np.argsort(residuals)) - (rows - 1) / 2
    # Ties in a feature must not be ordered as the file is, which may follow the target.
    shuffled = np.random.default_rng(0).permutation(rows)
    ordered = ranks[shuffled][np.argsort(columns[:, shuffled], axis=1, kind="stable")]
    edges = np.arange(BINS + 1) * rows // BINS
    scores = (np.add.reduceat(ordered, edges[:-1], axis=1) ** 2 / np.diff(edges)).sum(axis=1) / ranks.var()
    found = np.argsort(-scores)[:MOST_FOUND]
    return found[scores[found] > SIGNIFICANCE + 2 * math.log(len(columns))]
