"""The plan for changed settings, made at once from the last one, so that a dragged slider draws."""

from dataclasses import replace

from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.loss_choice import NOISELESS_COST, loss_curvature, tube_ratio


def adjusted_plan(fit: Fit, settings: Settings) -> Plan:
    """The fit's plan with the fixed settings put in. What is left open keeps its value where that still has meaning."""
    old = fit.model.plan
    kernel, inputs = _kernel_and_inputs(fit, settings)
    kept_target = old.target.knee is not None and given.may_warp_target(settings)
    target = old.target if kept_target else _plain_target(fit, settings)
    kept_ratio = given.may_vary_tube(settings) and inputs == old.inputs
    noise = NoiseLevel(old.noise.sigma, settings.noise or old.noise.spec, old.noise.log_ratio if kept_ratio else None)

    slack = settings.slack or (old.slack if given.may_choose_slack(settings) else 1)
    tau = tube_ratio(noise.spec, slack, noise.sigma, settings)
    epsilon = tau * noise.sigma if settings.epsilon is None else settings.epsilon
    cost = old.C
    if noise.sigma == 0:
        cost = cost if slack == old.slack else NOISELESS_COST
    elif slack != old.slack or target != old.target:
        # Keep the ridge, 1/(C Q), as it was.
        before = loss_curvature(old.noise.spec, old.slack, old.epsilon / noise.sigma, noise.sigma / old.target.step)
        cost *= before / loss_curvature(noise.spec, slack, tau, noise.sigma / target.step)
    return Plan(
        kernel, settings.C or cost, epsilon, inputs, target, noise, settings.nu, slack, settings.solver, settings.tol
    )


def _plain_target(fit: Fit, settings: Settings) -> Transform:
    old = fit.model.plan.target
    # An open C goes with the old scaling, which may have passed over wild values.
    if settings.scale and settings.C is None and old.knee is None and old != Transform():
        return old
    return given.plain_target(fit.samples.y, settings)


def _kernel_and_inputs(fit: Fit, settings: Settings) -> tuple[Kernel, tuple[Transform, ...]]:
    old, names = fit.model.plan, given.open_kernels(settings)
    name = old.kernel.name if old.kernel.name in names else names[0]
    both_distances = {name, old.kernel.name} <= set(given.DISTANCE_KERNELS)
    same_scaling = settings.scale == (set(old.inputs) != {Transform()})
    if same_scaling and (both_distances or name == old.kernel.name):
        kernel = given.with_settings(replace(old.kernel, name=name), settings)
        if settings.gamma is None and not given.is_textbook(settings):
            return kernel, old.inputs
        return kernel, given.plain_inputs(encode(fit.samples.inputs, fit.samples.x), name, settings)
    features = encode(fit.samples.inputs, fit.samples.x)
    return given.plain_kernel(features, name, settings), given.plain_inputs(features, name, settings)
