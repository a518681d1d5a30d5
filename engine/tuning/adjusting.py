"""The plan for changed settings, made at once from the last one, so that a dragged slider draws."""

from dataclasses import replace

from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.kernels.kernel import Kernel, Term
from svr_lab.engine.svr.encoding import Features, one_hot
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.loss import NOISELESS_COST, loss_curvature, tube_ratio
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import UNBOUNDED, Settings
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given


def adjusted_plan(fit: Fit, settings: Settings) -> Plan:
    """The fit's plan with the fixed settings put in. What is left open keeps its value where that still has meaning."""
    preparation = fit.model.plan.preparation
    fit = replace(fit, samples=preparation.samples(fit.samples))
    old, samples, textbook = fit.model.plan, fit.samples, given.is_textbook(settings)
    kernel, features, inputs = _kernel_and_inputs(fit, settings)
    target = _target(fit, settings)
    noise = replace(
        old.noise, spec=settings.noise or old.noise.spec, lopsided=old.noise.lopsided and not settings.noise
    )
    if not (given.may_vary_tube(settings) and (features, inputs) == (old.features, old.inputs)):
        noise = replace(noise, log_ratio=None, profile=None)
    if textbook:
        noise = replace(noise, between=0.0)
    chosen_direction = given.may_shape_inputs(settings) and settings.nu is None and not settings.monotone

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
        kernel,
        settings.C or cost,
        epsilon,
        features,
        inputs,
        target,
        noise,
        settings.nu,
        slack,
        settings.solver,
        settings.tol,
        monotone=old.monotone if chosen_direction else given.monotone(samples, settings),
        range=given.target_range(samples, settings) if settings.range else UNBOUNDED if textbook else old.range,
        set_aside=() if textbook or settings.slack == 2 else old.set_aside,
        preparation=preparation,
        exact_rows=given.exact_rows(samples, settings),
    )


def _target(fit: Fit, settings: Settings) -> Transform:
    old, plain = fit.model.plan.target, given.plain_target(fit.samples, settings)
    if old.is_warped and given.may_warp_target(fit.samples, settings):
        return old
    # The old scaling may have passed over wild values.
    kept = not (given.is_textbook(settings) or old.is_warped or plain.is_warped) and old != Transform()
    return old if kept else plain


def _kernel_and_inputs(fit: Fit, settings: Settings) -> tuple[Kernel, Features, tuple[Transform, ...]]:
    old, names, features = fit.model.plan, given.open_kernels(settings), one_hot(fit.samples.inputs)
    same_scaling = settings.scale == (set(old.inputs) != {Transform()} or old.features != features)
    shaped, first = same_scaling and given.may_shape_inputs(settings), old.kernel.terms[0]
    is_sum = not isinstance(old.kernel, Term) or bool(first.columns)
    if shaped and is_sum and given.may_sum_terms(settings) and settings.kernel in (None, first.name):
        return given.with_first_settings(old.kernel, settings), old.features, old.inputs
    name = first.name if first.name in names else names[0]
    kernel = (
        replace(first, columns=(), scales=(), amplitude=1.0) if name == first.name else named(name, gamma=first.rate)
    )
    alike = name == first.name or (isinstance(kernel, DistanceTerm) and isinstance(first, DistanceTerm))
    alike = alike and same_scaling and old.features == features
    # A line that the user asks for is straight, whatever warp the search had put under it.
    if alike and shaped and not (settings.kernel and kernel.is_dot_product):
        return given.with_settings(kernel, settings), features, old.inputs
    inputs = given.plain_inputs(fit.samples, features, name, settings)
    if alike:
        return given.with_settings(kernel, settings), features, inputs
    return given.plain_kernel(fit.samples, features, inputs, name, settings), features, inputs
