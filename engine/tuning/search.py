"""The search for everything but the loss: the kernel, the scaling, the ridge and the noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.noise.heteroscedastic import fit_spread
from svr_lab.engine.noise.shape import (
    OUTLIER_DISTANCE,
    NoiseShape,
    is_lopsided,
    noise_shape,
    robust_size,
)
from svr_lab.engine.noise.wild_values import has_stragglers
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.distance_kernels import improvements
from svr_lab.engine.tuning.fixed_kernels import best_fixed, power_law
from svr_lab.engine.tuning.outliers import standard_residuals, without_outliers
from svr_lab.engine.tuning.proposal import SET_ASIDE, SQUARED_SHARE, Proposal
from svr_lab.engine.tuning.study import Study

# Fewer rows than this can't tell a curve from a line.
FEWEST_FOR_A_CURVE = 4
FEW_POINTS = 20
# The search is run again if σ falls below this share once outliers are set aside.
MISLED = 0.6
# A difference in log-likelihood that is too small to count.
TIE = 2.0
# The log-likelihood that a varying noise must win before the tube follows it.
SPREAD_GAIN = 5.0


@dataclass(frozen=True, eq=False)
class Findings:
    """`log_ratio` says how the noise varies, and `line` is the linear kernel's proposal if that was a rival.

    Where the noise is `lopsided`, no row is an outlier and the fit is to follow the mean.
    """

    proposal: Proposal
    shape: NoiseShape
    log_ratio: Expansion | None = None
    line: Proposal | None = None
    lopsided: bool = False

    @staticmethod
    def so_far(proposal: Proposal) -> "Findings":
        return Findings(proposal, noise_shape(proposal.residuals / proposal.deviations))


def search(study: Study, plain: Kernel, progress: Progress, on_better: Callable[[Proposal], None]) -> Findings:
    """`plain` is the first kernel that the settings leave open."""
    if plain.name not in given.DISTANCE_KERNELS:
        return _alone(best_fixed(study, plain), progress)
    line = best_fixed(study, Kernel("linear")) if "linear" in given.open_kernels(study.settings) else None
    robust_line = line and without_outliers(line, progress)
    if line and robust_line and (len(study.z) < FEWEST_FOR_A_CURVE or robust_line.is_exact):
        return _alone(line, progress)

    best = _curve(study, study.variances, progress.part(0, 0.8), on_better)
    if line and (law := power_law(study)) and min(map(law.advantage_on_a_long_tail, (line, best))) > TIE:
        return _alone(law, progress)
    robust = without_outliers(best, progress)
    if _follows_the_mean(robust):
        return _with_noise(*_line_or_curve(line, best), True, progress)
    if robust.sigma < best.sigma * MISLED:
        # Outliers that large will have misled every stage.
        again = without_outliers(_curve(study, robust.variances, progress.part(0.8, 1), on_better), progress)
        robust = again if again.advantage(robust, 0.5) > 0 else robust
    return _with_noise(*_line_or_curve(robust_line, robust), False, progress)


def _alone(proposal: Proposal, progress: Progress) -> Findings:
    robust = without_outliers(proposal, progress)
    lopsided = _follows_the_mean(robust)
    return _with_noise(proposal if lopsided else robust, None, lopsided, progress)


def _follows_the_mean(robust: Proposal) -> bool:
    """1-norm slack finds the middle of lopsided noise, which lies to one side of its mean."""
    study = robust.study
    if not given.may_choose_slack(study.settings) or study.settings.noise or len(study.wild_targets):
        return False
    if has_stragglers(study.samples.y) or (robust.is_exact and not robust.has_outliers):
        return False
    return is_lopsided(study.samples.y, standard_residuals(robust, study.variances))


def _line_or_curve(line: Proposal | None, curve: Proposal) -> tuple[Proposal, Proposal | None]:
    """The winner, and the line if it lost."""
    study = curve.study
    # A line has no bound on how far one wild input can tilt it.
    if line is None or len(study.wild_inputs):
        return curve, line
    same_rows = line.variances is curve.variances
    if same_rows and line.target is curve.target and len(study.z) <= FEW_POINTS and len(study.varying) == 1:
        # Left out of so few, an end point is missed by any curve, so the evidence is the better judge.
        lead = curve.cost - line.cost
    else:
        # A curve is the best of many tries and extrapolates worse, so it pays twice for each tuned parameter.
        lead = line.advantage(curve, SQUARED_SHARE if same_rows else 0.75) + curve.tuned
    return (line, None) if lead > -1 else (curve, line)


def _curve(study: Study, variances: Floats, progress: Progress, on_better: Callable[[Proposal], None]) -> Proposal:
    for best in improvements(study, variances, progress):
        on_better(best)
    return best


def _with_noise(proposal: Proposal, line: Proposal | None, lopsided: bool, progress: Progress) -> Findings:
    study = proposal.study
    residuals, log_ratio = standard_residuals(proposal, study.variances), None
    if given.may_vary_tube(study.settings) and study.samples.errors is None and not proposal.is_exact:
        scaled = encode(study.samples.inputs, study.samples.x, proposal.kernel_and_inputs()[1])
        if spread := fit_spread(scaled, residuals, SPREAD_GAIN):
            variances = study.variances * np.exp(2 * spread.held_out)
            # An outlier stays one unless its neighbourhood is as noisy.
            local = standard_residuals(proposal, variances)
            far = (proposal.variances > study.variances) & (np.abs(local) > OUTLIER_DISTANCE * robust_size(local))
            varied = proposal.reweighted(np.where(far, SET_ASIDE * variances, variances), progress)
            # Weights that are read from lopsided noise lean against its tail, so there they must really help.
            if varied.advantage(proposal) > (TIE if lopsided else -TIE) and not varied.is_exact:
                proposal, residuals, log_ratio = varied, standard_residuals(varied, variances), spread.log_ratio
    shape = NoiseShape(NoiseSpec(), 1.0, np.zeros(len(residuals), bool)) if lopsided else noise_shape(residuals)
    return Findings(proposal, shape, log_ratio, line, lopsided)
