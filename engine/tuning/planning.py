"""From what the search found to a plan: ε and C by the theory, and the slack norm."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, root_mean_square
from svr_lab.engine.data.folds import split
from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.loss import NOISELESS_COST, loss_curvature, tube_ratio
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.record import Decision, Trial, decided
from svr_lab.engine.svr.refits import cross_validated_error
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.theory.efficiency import fit_optimum
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.tuning import given, limits, thresholds
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.study import whole_specimens

NORMS = {1: "1-norm", 2: "2-norm"}
MOST_PROFILE_PLACES = 200


def plan_for(search: Search, slack: int) -> Plan:
    best, study = search.best, search.study
    settings, size = study.settings, search.shape.size if search.shape else 1.0
    # Readings at one place scatter about the curve by their specimen's error too. A run's error is fitted.
    widening = 1 + best.specimen_ratio * study.specimens.share_inputs
    scaled_sigma = max(best.evidence.sigma * math.sqrt(widening) * max(size, thresholds.LEAST_SIZE), 1e-12)
    noise = _noise_level(search, size, widening)
    tau = tube_ratio(noise.spec, slack, noise.sigma, settings)
    ridge_times_cost = 1 / (loss_curvature(noise.spec, slack, tau, scaled_sigma) * study.typical_weight * widening)
    if settings.C is not None:
        best = best.at_ridge(ridge_times_cost / settings.C, search.progress)
    kernel, inputs = best.kernel_and_inputs()
    aside = np.r_[study.samples.rows[best.rows.aside], study.wild_targets]
    return Plan(
        kernel,
        settings.C or max(ridge_times_cost / best.ridge, NOISELESS_COST if noise.sigma == 0 else 0),
        tau * noise.sigma if settings.epsilon is None else settings.epsilon,
        study.features,
        inputs,
        best.target,
        replace(noise, profile=_profile(search, inputs[0])),
        settings.nu,
        slack,
        settings.solver,
        settings.tol,
        monotone=limits.monotone_inputs(search),
        range=limits.range_of(search),
        set_aside=tuple(aside.tolist()) if _has_few_specimens(search) and not given.is_textbook(settings) else (),
        exact_rows=given.exact_rows(study.table, settings),
    )


def best_plan(search: Search) -> Plan:
    plan, decision = _choose_slack(search)
    search.note(decision)
    return plan


def _has_few_specimens(search: Search) -> bool:
    """Then an outlier at an end can outpull the rest even under 1-norm slack, and folds can't judge the norms."""
    study = search.study
    return study.is_standard_curve and len(study.table) <= thresholds.MOST_DENSE_ROWS and study.settings.slack != 2


def _choose_slack(search: Search) -> tuple[Plan, Decision]:
    best, study = search.best, search.study

    def settled(slack: int, why: str) -> tuple[Plan, Decision]:
        return plan_for(search, slack), decided("slack", NORMS[slack], "theory", (why,))

    if not given.may_choose_slack(study.settings):
        slack = study.settings.slack or 1
        return plan_for(search, slack), decided("slack", NORMS[slack], "given")
    if search.lopsided:
        return settled(2, "lopsided")
    if len(study.table) > thresholds.MOST_DENSE_ROWS:
        plan = _for_many_rows(search)
        return plan, decided("slack", NORMS[plan.slack], "forced")
    if best.is_exact and not best.has_outliers:
        return settled(2, "exact")
    noise = noise_model(study.settings.noise or (search.shape.spec if search.shape else NoiseSpec()))
    saving = 1 - fit_optimum(noise, 2).variance / fit_optimum(noise, 1).variance
    if _has_few_specimens(search) and saving > 0 and "slack" not in search.skipped:
        return settled(2, "few")
    # Only the model's share of the error can shrink. Without noise, an outlier may be a corner of the function.
    promising = best.is_exact or (saving * (1 - best.noise_share) > thresholds.SLACK_MARGIN and not best.has_outliers)
    if not promising or len(study.wild_targets) or "slack" in search.skipped:
        return settled(1, "usual")
    plans = {slack: plan_for(search, slack) for slack in NORMS}
    samples = study.samples.take(whole_specimens(study.samples, thresholds.SLACK_TRIAL_ROWS, study.settings.seed))
    try:
        folds, quiet = split(samples, 3, study.settings.seed), search.progress.silent()
        errors = [
            cross_validated_error(samples, replace(each, solver="auto", monotone=()), folds, quiet)
            for each in plans.values()
        ]
    except Refusal:
        return settled(1, "usual")
    slack = 2 if errors[1] < math.sqrt(1 - thresholds.SLACK_MARGIN) * errors[0] else 1
    return plans[slack], Decision("slack", NORMS[slack], "won", tuple(map(Trial, NORMS.values(), errors)))


def _for_many_rows(search: Search) -> Plan:
    """With many rows the norms predict alike. With little noise too, the choice decides whether a solver can finish."""
    best, plan = search.best, plan_for(search, 1)
    # A few spikes can make the standard deviation wider than all the rest of the targets.
    bulk = float(np.ptp(np.quantile(search.study.samples.y, (0.05, 0.95))))
    thinnest = thresholds.THINNEST_TUBE * min(plan.target.step, bulk or math.inf)
    if plan.noise.sigma > thinnest or plan.noise.profile is not None:
        return plan
    if plan.kernel.may_have_low_rank(len(search.study.used), thresholds.MOST_DENSE_ROWS):
        return (
            plan
            if best.has_outliers
            else replace(plan_for(search, 2), monotone=given.monotone(search.study.table, search.study.settings))
        )
    return replace(plan, epsilon=max(thinnest, min(root_mean_square(best.errors), 10 * thinnest)))


def _noise_level(search: Search, size: float, widening: float) -> NoiseLevel:
    best, study = search.best, search.study
    spec = study.settings.noise or (search.shape.spec if search.shape else NoiseSpec())
    within = 0.0 if best.is_exact else best.evidence.sigma * size * best.target.step
    sigma, stated, tolerance = within * math.sqrt(widening), study.typical_error, thresholds.ERROR_BAR_TOLERANCE
    if stated and not best.specimen_ratio and 1 / tolerance < sigma / stated < tolerance:
        sigma = within = stated
    between = within * math.sqrt(best.specimen_ratio)
    if study.repeats_are_copies:
        between, within = sigma, 0.0
    return NoiseLevel(sigma, spec, search.log_ratio, None, between, within, search.lopsided, search.doubt)


def _profile(search: Search, transform: Transform) -> Floats | None:
    best, study = search.best, search.study
    if best.rows.signal is None or best.is_exact:
        return None
    places, first = np.unique(transform.forward(study.samples.x[:, 0]), return_index=True)
    ratios = np.sqrt(best.evidence.variances / study.variances)[first]
    parts = np.arange(len(places)) * MOST_PROFILE_PLACES // len(places)
    return np.array(
        [np.bincount(parts, each)[np.unique(parts)] / np.bincount(parts)[np.unique(parts)] for each in (places, ratios)]
    )
