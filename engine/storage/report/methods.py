"""The report's table of settings, and a methods paragraph that can go into a paper."""

from svr_lab.engine import __version__
from svr_lab.engine.insight.summary import KERNEL_LABELS
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.storage.report.blocks import Block, Bullets, Grid, Paragraph
from svr_lab.engine.svr.encoding import features
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.tuning.given import KERNEL_SETTINGS
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, number

PAPER = (
    "Smola, Murata, Schölkopf and Müller (1998), “Asymptotically Optimal Choice of ε-Loss for Support Vector Machines”"
)


def settings_blocks(result: Result) -> list[Block]:
    fit, plan, settings = result.fit, result.fit.model.plan, result.settings
    unit = fit.samples.target.unit

    def origin(field: str) -> str:
        return "automatic" if getattr(settings, field) is None else "given"

    rows = [
        ("Kernel", KERNEL_LABELS[plan.kernel.name], origin("kernel")),
        *((name, value, origin(field)) for field, name, value in _kernel_settings(plan.kernel)),
        ("C", number(plan.C, digits=4), origin("C")),
        ("ε", number(plan.epsilon, unit, 4), origin("epsilon") if plan.nu is None else "found by ν-SVR"),
        *([] if plan.nu is None else [("ν", number(plan.nu, digits=4), origin("nu"))]),
        ("Slack", f"{plan.slack}-norm", origin("slack")),
        ("Noise model", noise_model(plan.noise.spec).label, origin("noise")),
        ("Noise σ", number(plan.noise.sigma, unit, 4), "estimated"),
        ("Support vectors", f"{int(fit.support.sum()):,} of {len(fit.samples):,}", "result"),
    ]
    return [Grid(("Setting", "Value", "Origin"), tuple(rows)), Bullets((*plan.reasons, *fit.notes))]


def methods_blocks(result: Result) -> list[Block]:
    fit, plan = result.fit, result.fit.model.plan
    samples = fit.samples
    inputs = samples.inputs[0].name if len(samples.inputs) == 1 else count(len(samples.inputs), "input")
    form = "ε-insensitive" if plan.nu is None else "ν"
    parameters = ", ".join(f"{name} = {value}" for _, name, value in _kernel_settings(plan.kernel))
    sentences = (
        f"We modelled {samples.target.name} as a function of {inputs} by {form} support vector regression "
        f"with {plan.slack}-norm slack, on {count(len(samples), 'observation')} (SVR Lab {__version__}).",
        *_preparation(result),
        f"The kernel was {KERNEL_LABELS[plan.kernel.name]}{f' ({parameters})' if parameters else ''}, "
        f"and the cost of slack was C = {number(plan.C)}.",
        _tube(result),
        *_row_by_row(fit),
        f"The solution has {count(int(fit.support.sum()), 'support vector')}, and violates the optimality "
        f"conditions by at most {fit.violation:.1g}.",
        _validation(result),
    )
    return [Paragraph(" ".join(sentences))]


def _kernel_settings(kernel: Kernel) -> list[tuple[str, str, str]]:
    """The field, name and value of each setting that this kernel has."""
    return [
        (field, name, "∞" if field == "knots" and not kernel.knots else number(getattr(kernel, field), digits=4))
        for field, (name, owners) in KERNEL_SETTINGS.items()
        if kernel.name in owners
    ]


def _preparation(result: Result) -> list[str]:
    model = result.fit.model
    sources = [(index, each) for (index, _), each in zip(features(model.inputs), model.plan.inputs, strict=True)]
    used = {index for index, each in sources if each.gain}
    warped = [model.inputs[index].name for index, each in sources if each.gain and each.knee is not None]
    warped += [] if model.plan.target.knee is None else [model.target.name]
    unused = [heading.name for index, heading in enumerate(model.inputs) if index not in used]

    def named(names: list[str]) -> str:
        return ", ".join(names) if len(names) <= 6 else count(len(names), "variable")

    said = []
    if any(heading.kind == "category" for heading in model.inputs):
        said.append("Each category was encoded as one indicator for each of its levels.")
    if warped:
        said.append(f"An inverse hyperbolic sine transform was applied to {named(warped)}.")
    scaled = "Each variable was centred and scaled, and C and the kernel apply on that scale."
    said.append(scaled if result.settings.scale else "The variables were not scaled.")
    return [*said, f"The model makes no use of {named(unused)}."] if unused else said


def _tube(result: Result) -> str:
    plan, unit = result.fit.model.plan, result.fit.samples.target.unit
    epsilon, sigma = f"ε = {number(plan.epsilon, unit)}", plan.noise.sigma
    if plan.nu is not None:
        return f"With ν = {number(plan.nu)}, the fit found a tube of half-width {epsilon}."
    if result.settings.epsilon is not None:
        return f"The tube's half-width was fixed at {epsilon}."
    if sigma == 0:
        return f"No noise was detected, and the tube's half-width was {epsilon}."
    return (
        f"The tube's half-width, {epsilon}, was set to {number(plan.epsilon / sigma, digits=2)} times the estimated "
        f"noise σ = {number(sigma, unit)} under a {noise_model(plan.noise.spec).label} noise model, following {PAPER}."
    )


def _row_by_row(fit: Fit) -> list[str]:
    said = [] if fit.samples.weights is None else ["Each observation's cost was multiplied by its weight."]
    adapted = "cost" if fit.model.plan.nu is not None else "tube width and cost"
    if fit.samples.errors is not None:
        said.append(f"Each observation's {adapted} followed its error bar; the values above are for the median one.")
    elif fit.model.plan.noise.log_ratio:
        said.append(f"Each observation's {adapted} followed the local noise level; the values above are typical.")
    return said


def _validation(result: Result) -> str:
    if (found := result.validation) is None:
        return "The model was not cross-validated."
    unit = result.fit.samples.target.unit
    return (
        f"Cross-validation in {found.folds}, with no tuning on held-out data, gave an RMSE of "
        f"{number(found.rmse, unit)} (R² = {found.r2:.3f}), against {number(found.linear_rmse, unit)} for a linear fit."
    )
