"""Setting aside the rows that would mislead the tuning."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.noise.shape import FEWEST_ROWS, OUTLIER_DISTANCE, is_lopsided, reading_step, robust_size
from svr_lab.engine.noise.wild_values import has_stragglers, neighbours_agree
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.candidate import Candidate
from svr_lab.engine.tuning.comparing import lead
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages import structure
from svr_lab.engine.tuning.stages.start import begin

KEPT, SET_ASIDE = "kept", "set aside"
ROUNDS = 4
ROWS_TO_AN_OUTLIER = 6


def set_outliers_aside(search: Search) -> None:
    """Where a few rows hold much of the error. If the noise is lopsided, they are just its tail."""
    best = search.best
    if search.study.settings.slack == 2:  # that fit feels every row in full, so its tuning must too
        return
    robust = (
        best
        if search.study.is_standard_curve and len(search.study) <= thresholds.FEW_ROWS
        else _without_far_rows(search)
    )
    if "lopsided noise" not in search.skipped and _follows_the_mean(robust):
        search.lopsided = True
    elif robust.rows.aside.any():
        _offer(search, robust, robust.evidence.sigma < thresholds.MISLED * best.evidence.sigma)


def set_lone_outliers_aside(search: Search) -> None:
    """Among few rows, an outlier bends the fit and hides in its residuals. So each suspect is tried without."""
    study = search.study
    if len(study) > thresholds.FEW_ROWS or search.lopsided or study.settings.slack == 2:
        return
    while (found := int(search.best.rows.aside.sum())) < len(study) // ROWS_TO_AN_OUTLIER and not search.best.is_exact:
        if trials := list(_without_a_suspect(search)):
            robust = max(trials, key=lambda each: each.log_evidence)
            # The shape that suits the other rows may not have been among those tried.
            _offer(search, robust, lead(robust, search.best) > -thresholds.OUTLIER_MARGIN)
        if search.best.rows.aside.sum() == found:
            return


def _without_a_suspect(search: Search) -> Iterator[Candidate]:
    """An outlier shows most clearly against a shape that can't bend to it."""
    best, coarseness = search.best, _coarseness(search.study.samples.y)
    alike = (each for each in search.shapes if np.array_equal(each.rows.aside, best.rows.aside))
    stiff = [each for each in alike if each.hyperparameters.kernel.dimension(1) < np.inf]
    for base in dict.fromkeys([best, *sorted(stiff, key=lambda each: -each.log_evidence)[:3]]):
        sizes = np.abs(base.standard_residuals()) * (np.abs(base.errors) > coarseness) * ~base.rows.aside
        for row in np.argsort(-sizes)[: min(2, np.count_nonzero(sizes))]:
            rows = replace(base.rows, aside=base.rows.aside | (np.arange(len(sizes)) == row))
            trial = base.climbed(base.hyperparameters, search.progress, 12, rows)
            yield trial if rows.signal is None else trial.self_weighted(search.progress)


def _offer(search: Search, robust: Candidate, again: bool) -> None:
    """With `again`, the outliers may have misled every stage, so those are run without them."""
    second = None
    if again:
        second = begin(search.study, search.progress.silent(), search.skipped, robust.rows.aside)
        second.run(structure.STAGES)
        if robust.name == search.best.name and lead(robust, second.best) > 0:
            second = None
    challenger, y = second.best if second else robust, search.study.samples.y
    # Among few rows, leaving a slightly odd one out can make the rest fit all too well.
    gross = np.abs(challenger.errors[challenger.rows.aside]).min() > thresholds.GROSS * np.ptp(y)
    if search.offer("outliers", KEPT, SET_ASIDE, challenger, 0.0 if gross else thresholds.OUTLIER_MARGIN) and second:
        search.supersede(*{each.question for each in search.decisions} - {"outliers"})
        search.decisions, search.shapes = search.decisions + second.decisions, search.shapes + second.shapes
    elif search.best is robust:
        search.amend("kernel", chosen=robust.name)


def _without_far_rows(search: Search) -> Candidate:
    """Each round judges every row afresh."""
    current, coarseness = search.best, _coarseness(search.study.samples.y)
    for _ in range(ROUNDS if len(search.study) >= FEWEST_ROWS / 2 else 0):
        residuals = current.standard_residuals()
        far = far_rows(current, residuals) & (np.abs(current.errors) > coarseness)
        excess = np.sum(residuals[far] ** 2) / (np.sum(residuals**2) or 1.0)
        if np.array_equal(far, current.rows.aside) or excess < thresholds.OUTLIERS_SHARE_OF_ERROR:
            break
        current = current.refitted(search.progress, aside=far)
    return current


def far_rows(candidate: Candidate, residuals: Floats) -> Bools:
    """Those that miss by far more than the rest, unless their neighbours miss in the same way."""
    size = robust_size(residuals)
    far = (np.abs(residuals) > OUTLIER_DISTANCE * size) & (size > 0)
    if candidate.study.is_curve and far.any():
        far &= ~neighbours_agree(candidate.study.samples.x[:, 0], residuals / size)
    return far


def _follows_the_mean(robust: Candidate) -> bool:
    """1-norm slack finds the middle of lopsided noise, which lies to one side of its mean."""
    study = robust.study
    if not given.may_choose_slack(study.settings) or study.settings.noise or len(study.wild_targets):
        return False
    if has_stragglers(study.samples.y) or (robust.is_exact and not robust.has_outliers):
        return False
    return is_lopsided(study.samples.y, robust.standard_residuals())


def _coarseness(y: Floats) -> float:
    """Where coarse readings mostly tie, one that is a single step off is no outlier."""
    return 1.5 * reading_step(y)
