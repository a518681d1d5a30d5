"""The terms of a fit as the user names, keeps or removes them, and how much each moves the prediction."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from svr_lab.engine.arrays import Floats, root_mean_square, thin
from svr_lab.engine.data.table import Heading
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.parts import Part, parts_of
from svr_lab.engine.tuning.structure_words import part_name

ROWS_FOR_SIZES = 500
# The kinds of which a sum has one term at most, whatever inputs that takes in.
GATHERED = {"line": "Line", "joint": "Joint term"}


@dataclass(frozen=True)
class SizedTerm:
    """`size` is its standard deviation over the fitted rows, in the target's units."""

    part: Part
    size: float


def terms_of(model: Model) -> list[Part]:
    """One line for all the slopes and one joint term for all that inputs do together, as `Settings` has them."""
    plan = model.plan
    if isinstance(kernel := model.function.kernel, Linear):
        used = {feature.input for feature, transform in zip(plan.features, plan.inputs, strict=True) if transform.gain}
        return [Part("line", tuple(sorted(used)), 0.0, kernel)] if used else []
    groups: dict[object, list[Part]] = {}
    for part in parts_of(model):
        groups.setdefault(part.kind if part.kind in GATHERED else part, []).append(part)
    return [merged(group) for group in groups.values()]


def merged(parts: Sequence[Part]) -> Part:
    """Their sum, of the first one's kind."""
    inputs = tuple(sorted({index for part in parts for index in part.inputs}))
    return replace(parts[0], inputs=inputs, kernel=reduce(operator.add, (part.kernel for part in parts)))


def is_sum(terms: Sequence[Part]) -> bool:
    return len(terms) > 1 or any(term.kind == "cycle" for term in terms)


def by_size(fit: Fit, parts: Sequence[Part], progress: Progress | None = None) -> list[SizedTerm]:
    """The largest first."""
    scaled, sized = fit.model.scaled(fit.samples.x[thin(len(fit.samples), ROWS_FOR_SIZES)]), []
    for part in parts:
        (progress or Progress()).check()
        values = effect_of(part, fit.model, scaled)
        sized.append(SizedTerm(part, root_mean_square(values - np.mean(values))))
    return sorted(sized, key=lambda term: -term.size)


def effect_of(part: Part, model: Model, scaled: Floats) -> Floats:
    """In the target's units. Where its scale is warped, that holds at the scale's centre."""
    return part.values(model, scaled) * model.plan.target.step


def fitted_name(part: Part, fit: Fit) -> str:
    """A line along an input that has been bent into an S is no line."""
    is_bent = part.kind == "line" and any(transform.width for transform in fit.model.plan.inputs)
    return "S-curve" if is_bent else name_of(part, fit.samples.inputs)


def name_of(part: Part, inputs: Sequence[Heading]) -> str:
    return GATHERED.get(part.kind) or part_name(part, inputs)
