"""ε and C from the efficiency theory.

Near its optimum the loss acts like a quadratic of curvature Q, so a ridge λ corresponds to C = 1/(λ Q).
"""

from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.efficiency import curvature, fit_optimum
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec

# A tube far wider than the noise has almost no curvature, which would call for an absurd C.
LEAST_CURVATURE = 0.1
# Without noise, Q is unbounded and the theory is silent. This C leaves no slack worth the name.
NOISELESS_COST = 1e4


def tube_ratio(spec: NoiseSpec, slack: int, sigma: float, settings: Settings) -> float:
    """τ = ε/σ: the one that the user's ε or ν implies, or else the most efficient. σ is in the target's units."""
    if settings.epsilon is not None and sigma > 0:
        return settings.epsilon / sigma
    noise = noise_model(spec)
    return fit_optimum(noise, slack).tau if settings.nu is None else float(noise.half_width(settings.nu))


def loss_curvature(spec: NoiseSpec, slack: int, tau: float, scaled_sigma: float) -> float:
    """Q on the scaled target."""
    unit = max(float(curvature(noise_model(spec), tau, slack)), LEAST_CURVATURE)
    return unit / scaled_sigma if slack == 1 else unit


def matching_ridge(plan: Plan) -> float:
    """The λ of the ridge fit that smooths as much as this plan does."""
    sigma = plan.noise.sigma
    if sigma == 0:
        return 1 / (2 * plan.C) if plan.slack == 2 else 0.0
    return 1 / (plan.C * loss_curvature(plan.noise.spec, plan.slack, plan.epsilon / sigma, sigma / plan.target.step))
