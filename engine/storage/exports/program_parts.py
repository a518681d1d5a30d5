"""Pieces of a model as steps of a program: transforms, prepared columns, kernels, and looking values up."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.kernels.expression import (
    Expression,
    Operand,
    apply,
    exp,
    expression,
    greater,
    maximum,
    minimum,
    sqrt,
    square,
)
from svr_lab.engine.kernels.kernel import Kernel, Term
from svr_lab.engine.kernels.on_arrays import value_of
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.exports.program import Builder
from svr_lab.engine.svr.encoding import FIRST_WEEKDAY
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.preparation import Preparation
from svr_lab.engine.svr.spectrum import LEAST_SIZE
from svr_lab.engine.svr.transform import FURTHEST_TAIL, FURTHEST_WARP, Transform

asinh, sinh, floor = (partial(apply, name) for name in ("asinh", "sinh", "floor"))


def clipped(value: Expression, low: Operand, high: Operand) -> Expression:
    """An infinite end is none."""
    value = value if low == -math.inf else maximum(value, low)
    return value if high == math.inf else minimum(value, high)


def equal(left: Expression, right: Operand) -> Expression:
    return 1 - greater(abs(left - right), 0)


def interpolated(steps: Builder, name: str, value: Expression, places: Floats, values: Floats) -> Expression:
    """As `np.interp`: a sum of ramps."""
    if len(places) < 2:
        return expression(values[0])
    along = (value - steps.row("starts", places[:-1])) / steps.row("lengths", np.maximum(np.diff(places), 1e-100))
    return values[0] + steps.total(name, steps.row("rises", np.diff(values)) * clipped(steps.let("along", along), 0, 1))


def looked_up(steps: Builder, name: str, code: Expression, table: Floats) -> Expression:
    """The table's row of that number, or zeros if it has none."""
    return steps.product(name, equal(code, steps.row("codes", range(len(table)))), table)


def _field(steps: Builder, transforms: Sequence[Transform], name: str, default: float = 0.0) -> Expression:
    values = [getattr(each, name) or default for each in transforms]
    return expression(values[0]) if len(values) == 1 else steps.row(name, values)


def _where(
    steps: Builder, chosen: Sequence[bool], then: Callable[[Expression], Expression], values: Expression
) -> Expression:
    """The values, with the chosen ones changed. The change is handed 0 for the others."""
    if not any(chosen):
        return values
    if all(chosen):
        return steps.let("changed", then(values))
    mask = steps.row("chosen", chosen)
    return steps.let("changed", mask * then(mask * values) + (1 - mask) * values)


def forward(steps: Builder, values: Expression, transforms: Sequence[Transform]) -> Expression:
    field = partial(_field, steps, transforms)

    def bent(values: Expression) -> Expression:
        return asinh((values - field("origin")) / field("knee", 1))

    def squashed(values: Expression) -> Expression:
        return 1 / (1 + exp(minimum((field("middle") - values) / field("width", 1), FURTHEST_TAIL)))

    values = _where(steps, [each.knee is not None for each in transforms], bent, values)
    values = _where(steps, [each.width is not None for each in transforms], squashed, values)
    return steps.let("standardised", (values - field("centre")) * field("gain"))


def backward(steps: Builder, scaled: Expression, transforms: Sequence[Transform]) -> Expression:
    field = partial(_field, steps, transforms)

    def unbent(values: Expression) -> Expression:
        far = values if len(transforms) > 1 else clipped(values, -FURTHEST_WARP, FURTHEST_WARP)
        return field("origin") + field("knee", 1) * sinh(far)

    values = steps.let("unscaled", scaled / field("gain", 1) + field("centre"))
    return _where(steps, [each.knee is not None for each in transforms], unbent, values)


def prepared(steps: Builder, preparation: Preparation, filled: Expression) -> Expression:
    """The prepared columns, without the markers."""
    if not (preparation.spectrum and (components := preparation.components)):
        return filled
    channels = steps.pick("channels", filled, preparation.spectrum.channels)
    scores = steps.product("scores", channels, components.directions)
    if components.sizing.size:
        squares = steps.total("size", square(steps.product("sizing", channels, components.sizing)))
        scores /= steps.let("size", maximum(sqrt(squares), LEAST_SIZE))
    kept = [steps.pick("kept", filled, preparation.kept)] if preparation.kept else []
    return steps.joined("prepared", *kept, scores - steps.row("mean_scores", components.centre))


def rescaled(steps: Builder, plan: Plan, filled: Expression) -> Expression:
    """The scaled features of the row with other numbers in it. Its categories and markers stay."""
    moves = [
        each.kind in ("value", "weekday") and plan.preparation.origin(each.input)[0] != "marker"
        for each in plan.features
    ]
    places = [each.input if moved else -1 for each, moved in zip(plan.features, moves, strict=True)]
    values = steps.pick("values", prepared(steps, plan.preparation, filled), places)

    def weekday(seconds: Expression) -> Expression:
        days = floor(seconds / DAY) + FIRST_WEEKDAY
        return days - 7 * floor(days / 7)

    values = _where(steps, [each.kind == "weekday" for each in plan.features], weekday, values)
    scaled, mask = forward(steps, values, plan.inputs), steps.row("moves", moves)
    return scaled if all(moves) else steps.let("scaled", mask * scaled + (1 - mask) * steps.scaled)


def kernel_values(steps: Builder, kernel: Kernel, row: Expression, centres: Floats | None) -> Expression:
    """Between the row and each centre, or without centres between the row and itself."""
    if centres is None and kernel.is_stationary:
        return expression(kernel.diagonal(np.zeros((1, steps.width(row))))[0])
    products = ([_term_values(steps, term, row, centres) for term in product] for product in kernel.expanded)
    return steps.let("kernel", reduce(operator.add, (reduce(operator.mul, product) for product in products)))


def expansion_value(steps: Builder, name: str, function: Expansion, row: Expression) -> Expression:
    own = steps.pick("described", row, range(function.centres.shape[1]))
    values = kernel_values(steps, function.kernel, own, function.centres)
    return steps.total(name, values * steps.row("coefficients", function.coefficients)) + function.offset


def _term_values(steps: Builder, term: Term, row: Expression, centres: Floats | None) -> Expression:
    columns, weights = term.indices(steps.width(row)), term.weights(steps.width(row))
    pair = term.pair.given(term.numbers)
    if pair.uses("inner") or not pair.symbols:
        sums = expression(0)
        for column, weight in zip(columns, weights, strict=True):
            others = None if centres is None else centres[:, column]
            sums += weight * _pair_of_one_input(steps, pair, steps.pick("input", row, [column]), others)
    elif centres is None:
        own = steps.pick("inputs", row, columns)
        sums = steps.total("pairs", steps.row("weights", weights) * pair.given({"x": own, "z": own}))
    else:
        sums = steps.pairs("pairs", steps.pick("inputs", row, columns), centres[:, columns], weights, pair)
    values = term.amplitude * term.profile.given({**term.numbers, "s": steps.let("sums", sums)})
    if centres is not None and steps.width(values) < len(centres):
        values *= steps.row("ones", np.ones(len(centres)))
    return steps.let("term", values)


def _pair_of_one_input(steps: Builder, pair: Expression, x: Expression, others: Floats | None) -> Expression:
    """A sum over a basis becomes a product with the table of that basis at the centres."""
    z = x if others is None else steps.row("centres", others)

    def lowered(node: Expression) -> Expression:
        if node.operation != "inner":
            return (
                apply(node.operation, *map(lowered, node.operands)) if node.operands else node.given({"x": x, "z": z})
            )
        count, left, right = node.operands
        index = np.arange(float(count.leaf))
        basis = left.given({"x": x, "index": steps.row("index", index)}) * steps.row("ones", np.ones(len(index)))
        if others is None:
            return steps.total("basis", square(basis))
        table = value_of(right, z=others[None], index=index[:, None])
        return steps.product("basis", basis, np.broadcast_to(table, (len(index), len(others))))

    return lowered(pair)
