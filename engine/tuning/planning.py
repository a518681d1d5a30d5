"""From what the search found to a plan: ε and C by the theory, and the slack norm by cross-validation."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.theory.efficiency import fit_optimum
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.folds import cross_validated_error, root_mean_square, split, thin
from svr_lab.engine.tuning.loss_choice import NOISELESS_COST, loss_curvature, tube_ratio
from svr_lab.engine.tuning.search import Findings
from svr_lab.engine.tuning.study import has_low_rank

# Error bars are taken at their word unless the scatter differs from them by more than this factor.
ERROR_BAR_TOLERANCE = 1.5
# 1-norm slack resists outliers and needs fewer support vectors, so 2-norm slack must win by this share of the error.
SLACK_MARGIN = 0.03
SLACK_TRIAL_ROWS = 400
# Up to this many rows it is affordable to have every one a support vector.
MOST_DENSE_ROWS = 2000
# Beyond that, a kernel of full rank needs a tube of at least this share of the target's spread.
THINNEST_TUBE = 1e-3
# Residuals far smaller than the evidence expects mean that the function is hard in places, and there it needs its C.
LEAST_SIZE = 0.7


def plan_for(findings: Findings, slack: int, progress: Progress) -> Plan:
    proposal = findings.proposal
    study, settings, target = proposal.study, proposal.study.settings, proposal.target
    scaled_sigma = max(proposal.sigma * max(findings.shape.size, LEAST_SIZE), 1e-12)
    noise = NoiseLevel(_noise_size(findings), settings.noise or findings.shape.spec, findings.log_ratio)
    tau = tube_ratio(noise.spec, slack, noise.sigma, settings)
    ridge_times_cost = 1 / (loss_curvature(noise.spec, slack, tau, scaled_sigma) * study.typical_weight)
    if settings.C is not None:
        proposal = proposal.for_ridge(ridge_times_cost / settings.C, progress)
    kernel, inputs = proposal.kernel_and_inputs()
    return Plan(
        kernel,
        settings.C or max(ridge_times_cost / proposal.ridge, NOISELESS_COST if noise.sigma == 0 else 0),
        tau * noise.sigma if settings.epsilon is None else settings.epsilon,
        inputs,
        target,
        noise,
        settings.nu,
        slack,
        settings.solver,
        settings.tol,
    )


def best_plan(findings: Findings, progress: Progress) -> Plan:
    proposal, settings = findings.proposal, findings.proposal.study.settings
    if not given.may_choose_slack(settings):
        return plan_for(findings, settings.slack or 1, progress)
    if findings.lopsided:
        return plan_for(findings, 2, progress)
    if proposal.study.table_rows > MOST_DENSE_ROWS:
        return _plan_for_many_rows(findings, progress)
    if proposal.is_exact and not proposal.has_outliers:
        return plan_for(findings, 2, progress)
    plan = plan_for(findings, 1, progress)
    if not _squared_slack_may_win(findings):
        return plan
    rival = plan_for(findings, 2, progress)
    samples = proposal.study.samples
    samples = samples.take(thin(len(samples), SLACK_TRIAL_ROWS, settings.seed))
    folds = split(replace(samples, groups=None, times=None), 4, settings.seed)
    try:
        own, rivals = (
            cross_validated_error(samples, replace(tried, solver="auto"), folds, progress.silent())
            for tried in (plan, rival)
        )
    except Refusal:
        return plan
    return rival if rivals < math.sqrt(1 - SLACK_MARGIN) * own else plan


def _plan_for_many_rows(findings: Findings, progress: Progress) -> Plan:
    """With many rows the norms predict alike. With little noise too, the choice decides whether a solver can finish."""
    proposal, plan = findings.proposal, plan_for(findings, 1, progress)
    # A few spikes can make the standard deviation wider than all the rest of the targets.
    bulk = float(np.ptp(np.quantile(proposal.study.samples.y, (0.05, 0.95))))
    thinnest = THINNEST_TUBE * min(plan.target.step, bulk or math.inf)
    if plan.noise.sigma > thinnest:
        return plan
    if has_low_rank(plan.kernel.name, len(proposal.study.varying)):
        return plan if proposal.has_outliers else plan_for(findings, 2, progress)
    return replace(plan, epsilon=max(thinnest, min(root_mean_square(proposal.errors), 10 * thinnest)))


def _squared_slack_may_win(findings: Findings) -> bool:
    """Whether the theory expects enough of 2-norm slack to try it. Only the model's share of the error can shrink."""
    proposal = findings.proposal
    if len(proposal.study.wild_targets):
        return False
    if proposal.is_exact:
        return True  # without noise, an outlier may be a corner of the function
    noise = noise_model(proposal.study.settings.noise or findings.shape.spec)
    saving = 1 - fit_optimum(noise, 2).variance / fit_optimum(noise, 1).variance
    return saving * (1 - proposal.noise_share) > SLACK_MARGIN and not proposal.has_outliers


def _noise_size(findings: Findings) -> float:
    """σ in the target's units."""
    proposal, errors = findings.proposal, findings.proposal.study.typical_error
    if proposal.is_exact:
        return 0.0
    found = proposal.sigma * findings.shape.size * proposal.target.step
    return errors if errors and 1 / ERROR_BAR_TOLERANCE < found / errors < ERROR_BAR_TOLERANCE else found
