"""What a fit took the experiment to be, in a few words each, read from the plan that was fitted."""

from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.specimens import NOUNS, Specimens
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.svr.cycles import has_cycles
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Direction
from svr_lab.engine.validation.result import Result

LONGEST_SHAPE = 24


def specimens_of(result: Result) -> Specimens:
    """Those that validation holds out whole. A fit with nothing left to choose has not looked for them."""
    specimens = with_specimens(result.fit.samples, result.settings.specimens).specimens
    assert specimens is not None
    return specimens


def units_held_out(specimens: Specimens) -> str:
    if specimens.kind == "times":
        return "stretches of time"
    return "rows" if specimens.are_rows else f"{NOUNS[specimens.kind]}s"


def shape_name(plan: Plan) -> str:
    """The kernel's label, unless a warp under it makes that misleading, or it is too long a sum to read."""
    first, *others = plan.kernel.terms
    labels = [" × ".join(term.label for term in product) for product in plan.kernel.products]
    if any(each.width for each in plan.inputs):
        labels[0] = "S-curve" if isinstance(first, Linear) else f"{labels[0]} on an S-curve"
    elif isinstance(first, Linear) and not others and any(each.knee for each in (*plan.inputs, plan.target)):
        return "Line on a log scale"
    if has_cycles(plan):
        return "Trend and cycles" if len(set(plan.owners)) == 1 else "Sum with cycles"
    label = " + ".join(dict.fromkeys(labels))
    return label if len(label) <= LONGEST_SHAPE or len(labels) == 1 else "Sum of terms"


def directions(fit: Fit) -> dict[str, Direction]:
    columns = fit.model.columns
    return {columns[index].name: "up" if sign > 0 else "down" for index, sign in fit.model.plan.monotone}


def log_scales(fit: Fit) -> list[str]:
    """The columns whose scale is logarithmic, or becomes so away from some origin."""
    samples, plan, columns = fit.samples, fit.model.plan, fit.model.columns
    owners = (columns[feature.input] for feature in plan.features)
    pairs = (*zip(owners, plan.inputs, strict=True), (samples.target, plan.target))
    return [heading.name for heading, transform in pairs if transform.knee and transform.gain]


def noise_growth(fit: Fit) -> str:
    """A logarithm-like target makes the noise grow with the signal too, though not always in proportion."""
    plan = fit.model.plan
    if fit.samples.errors is not None:
        return "error bars"
    if plan.noise.profile is not None or (plan.target.knee and plan.target.origin == 0 and not plan.noise.varies):
        return "proportional"
    return "varying" if plan.noise.varies or plan.target.knee else "constant"
