"""The report's table of settings, and a methods paragraph that can go into a paper. Both go by the search's record."""

from collections.abc import Iterator

import numpy as np

from svr_lab.engine import __version__
from svr_lab.engine.insight.findings import shape_name
from svr_lab.engine.insight.forecast_errors import forecast_accuracy, forecast_method
from svr_lab.engine.insight.terms import by_size, is_sum, name_of, terms_of
from svr_lab.engine.kernels import SETTING_LABELS
from svr_lab.engine.kernels.kernel import Kernel, Term
from svr_lab.engine.solvers.problem import REDUCED
from svr_lab.engine.storage.report.blocks import Block, Bullets, Grid, Paragraph
from svr_lab.engine.storage.report.preparation_methods import preparation_sentences
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, listed, number, r_squared

PAPER = (
    "Smola, Murata, Schölkopf and Müller (1998), “Asymptotically Optimal Choice of ε-Loss for Support Vector Machines”"
)
MOST_NAMED, MOST_SCALES = 6, 12


def settings_blocks(result: Result) -> list[Block]:
    fit, plan, settings = result.fit, result.fit.model.plan, result.settings
    unit = fit.samples.target.unit

    def origin(field: str) -> str:
        return "automatic" if getattr(settings, field) is None else "given"

    rows = [
        ("Kernel", shape_name(plan), origin("kernel")),
        *(
            (SETTING_LABELS[field], _value(field, value), origin(field))
            for field, value in plan.kernel.setting_values.items()
        ),
        ("C", number(plan.C, digits=4), origin("C")),
        ("ε", number(plan.epsilon, unit, 4), origin("epsilon") if plan.nu is None else "found by ν-SVR"),
        *([] if plan.nu is None else [("ν", number(plan.nu, digits=4), origin("nu"))]),
        ("Slack", f"{plan.slack}-norm", origin("slack")),
        ("Noise model", "Lopsided" if plan.noise.lopsided else noise_model(plan.noise.spec).label, origin("noise")),
        ("Noise σ", number(plan.noise.sigma, unit, 4), "estimated"),
        ("Support vectors", f"{int(fit.support.sum()):,} of {len(fit.samples):,}", "result"),
    ]
    blocks: list[Block] = [Grid(("Setting", "Value", "Origin"), tuple(rows)), Bullets((*plan.reasons, *fit.notes))]
    if is_sum(terms := terms_of(fit.model)):
        sized = ((name_of(each.part, fit.samples.inputs), number(each.size, unit)) for each in by_size(fit, terms))
        blocks.append(Grid(("Term", "Standard deviation over the rows"), tuple(sized)))
    if len(scales := _input_scales(fit)) > MOST_SCALES:
        blocks.append(Grid(("Input", "Factor after standardising"), tuple(scales)))
    return blocks


def methods_blocks(result: Result) -> list[Block]:
    fit, plan = result.fit, result.fit.model.plan
    samples = fit.samples
    inputs = samples.inputs[0].name if len(samples.inputs) == 1 else count(len(samples.inputs), "input")
    form = "ε-insensitive" if plan.nu is None else "ν"
    sentences = (
        f"We modelled {samples.target.name} as a function of {inputs} by {form} support vector regression "
        f"with {plan.slack}-norm slack, on {count(len(samples), 'observation')} (SVR Lab {__version__}).",
        *_preparation(result),
        f"The kernel was {_kernel(plan.kernel)}, and the cost of slack was C = {number(plan.C)}.",
        *_tuning(fit),
        _tube(result),
        *_row_by_row(fit),
        *_constraints(fit),
        *_centres(fit),
        f"The solution has {count(int(fit.support.sum()), 'support vector')}, and violates the optimality "
        f"conditions by at most {fit.violation:.1g}.",
        _validation(result),
    )
    return [Paragraph(" ".join(sentences))]


def _centres(fit: Fit) -> Iterator[str]:
    if not fit.solver.endswith(REDUCED):
        return
    confined = "a reduced set of centres, chosen by randomly pivoted Cholesky factorisation"
    if fit.solver == REDUCED:
        yield f"The function was confined to {confined}."
    else:
        yield f"The function is an exact fit to a subset, plus a correction on all observations by {confined}."
    yield "The optimality conditions are those of that problem."


def _value(field: str, value: float) -> str:
    return "∞" if field == "knots" and not value else number(value, digits=4)


def _kernel(kernel: Kernel) -> str:
    def described(term: Term) -> str:
        values = {"γ": term.rate} if hasattr(term, "gamma") else {}
        values |= {name: getattr(term, name) for name in (*term.settings, *term.parameters()) if name != "gamma"}
        values |= {"amplitude": term.amplitude} if term.amplitude != 1 else {}
        parameters = ", ".join(f"{name} = {_value(name, value)}" for name, value in values.items())
        return f"{term.label} ({parameters})" if parameters else term.label

    return " + ".join(" × ".join(map(described, product)) for product in kernel.products)


def _input_scales(fit: Fit) -> list[tuple[str, str]]:
    """The standard deviation that each feature has as the kernel sees it, where they differ."""
    model, decision = fit.model, fit.model.plan.record.about("length scales")
    scaled = model.scaled(fit.samples.x[:: len(fit.samples) // 20_000 + 1]).std(axis=0)
    unrecorded = not model.plan.record.decisions and scaled.any() and np.ptp(scaled[scaled > 0]) > 0.05
    if not (unrecorded or (decision and decision.chosen != decision.trials[0].name)):
        return []
    columns = model.columns
    names = [each.name(columns) for each in model.plan.features]
    return [(name, number(scale)) for name, scale in zip(names, scaled.tolist(), strict=True) if scale]


def _preparation(result: Result) -> Iterator[str]:
    model = result.fit.model
    yield from preparation_sentences(model.plan.record)
    columns = model.columns
    sources = [(columns[i.input].name, each) for i, each in zip(model.plan.features, model.plan.inputs, strict=True)]
    used = [(name, each) for name, each in (*sources, (model.target.name, model.plan.target)) if each.gain]
    if any(feature.kind == "level" for feature in model.plan.features):
        yield "Each category was encoded as one indicator for each of its levels."
    if warped := [name for name, each in used if each.knee is not None]:
        yield f"An inverse hyperbolic sine transform was applied to {listed(warped, MOST_NAMED)}."
    if curved := [name for name, each in used if each.width is not None]:
        yield f"A logistic function, with a fitted middle and width, was then applied to {listed(curved, MOST_NAMED)}."
    if not result.settings.scale:
        yield "The variables were not scaled."
        return
    yield "Each variable was centred and scaled, and C and the kernel apply on that scale."
    if scales := _input_scales(result.fit):
        factors = (
            ", ".join(f"{name} {scale}" for name, scale in scales) if len(scales) <= MOST_SCALES else "see the table"
        )
        yield f"Each standardised input was multiplied by a factor of its own, its inverse length scale ({factors})."
    named = dict(used)
    if unused := [heading.name for heading in columns if heading.name not in named]:
        yield f"The model makes no use of {listed(unused, MOST_NAMED)}."


def _tuning(fit: Fit) -> Iterator[str]:
    record = fit.model.plan.record
    if record.about("noise"):
        yield "Settings that were left open were tuned by the restricted likelihood of the matching Gaussian process."
    if (kernel := record.about("kernel")) and kernel.rivals:
        yield f"This form was chosen over {count(len(kernel.rivals), 'other')} by likelihood and left-out error."


def _tube(result: Result) -> str:
    plan, unit = result.fit.model.plan, result.fit.samples.target.unit
    epsilon, tube, noise = f"ε = {number(plan.epsilon, unit)}", plan.record.about("tube"), plan.record.about("noise")
    if plan.nu is not None:
        return f"With ν = {number(plan.nu)}, the fit found a tube of half-width {epsilon}."
    if result.settings.epsilon is not None:
        return f"The tube's half-width was fixed at {epsilon}."
    if not (tube and noise):
        return f"The tube's half-width was {epsilon}."
    sigma = f"the estimated noise σ = {number(noise['sigma'], unit)}"
    if tube.chosen != "most efficient":
        return {
            "none": f"No noise was detected, and the tube's half-width was {epsilon}.",
            "mean": f"The noise was skewed, so no tube was used ({epsilon}) and the fit estimates the mean.",
        }.get(
            tube.chosen,
            f"The noise was too small to set the tube, so {epsilon} was used for speed.",
        )
    if not plan.epsilon:
        return f"No tube was used ({epsilon}), as is most efficient under {noise.chosen} noise, with {sigma}."
    ruled = f"The tube's half-width, {epsilon}, was set to {number(tube['tau'], digits=2)} times {sigma}"
    if plan.slack == 2:  # the paper treats only 1-norm slack
        return f"{ruled}, the most efficient width for this slack under {noise.chosen} noise."
    return f"{ruled} under a {noise.chosen} noise model, following {PAPER}."


def _row_by_row(fit: Fit) -> Iterator[str]:
    plan, samples = fit.model.plan, fit.samples
    adapted = "cost" if plan.nu is not None or not plan.epsilon else "tube width and cost"
    if samples.weights is not None:
        yield "Each observation's cost was multiplied by its weight."
    if samples.errors is not None:
        yield f"Each observation's {adapted} followed its error bar; the values above are for the median one."
    elif plan.noise.varies:
        source = "the local noise level" if plan.noise.profile is None else "noise that grows with the signal"
        yield f"Each observation's {adapted} followed {source}; the values above are typical."
    if (found := plan.record.about("specimens")) and found["between"]:
        between, within = (number(found[part], samples.target.unit) for part in ("between", "within"))
        yield (
            f"The observations come from {int(found['specimens']):,} independent units, with a standard deviation "
            f"of {between} between units and {within} within them."
        )
    if limits := plan.record.about("censoring"):
        yield f"{count(int(limits['below'] + limits['above']), 'censored observation')} bounded it on one side only."
    if plan.set_aside:
        yield f"{count(len(plan.set_aside), 'outlier')} had no weight."


def _constraints(fit: Fit) -> Iterator[str]:
    for word, verb in (("rise", "decrease"), ("fall", "increase")):
        if held := fit.model.plan.record.about(word):
            yield f"The function was constrained not to {verb} along {listed(held.subjects, MOST_NAMED)}."
    if bounds := fit.model.plan.record.about("range"):
        ends = (f"{'at least' if end == 'low' else 'at most'} {number(value)}" for end, value in bounds.figures)
        yield f"Predictions were limited to {' and '.join(ends)}."


def _validation(result: Result) -> str:
    if (found := result.validation) is None:
        return "The model was not cross-validated."
    unit = result.fit.samples.target.unit
    ahead = f" {forecast_method(found.forecasts)} {forecast_accuracy(result)}" if found.forecasts else ""
    return (
        f"Cross-validation in {found.folds}, with no tuning on held-out data, gave an RMSE of "
        f"{number(found.rmse, unit)} (R² = {r_squared(found.r2)}), "
        f"against {number(found.linear_rmse, unit)} for a linear fit.{ahead}"
    )
