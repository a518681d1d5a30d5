"""A fitted sum of kernels, taken apart into the terms that a user thinks of."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.kernels.expression import S
from svr_lab.engine.kernels.kernel import DOT_PRODUCT, Kernel, Term, combined
from svr_lab.engine.kernels.periodic import Periodic
from svr_lab.engine.svr.model import Model

PartKind = Literal["line", "effect", "joint", "cycle"]


@dataclass(frozen=True)
class Part:
    """A slope along one input, its effect of any other shape, a cycle in it, or what several `inputs` do together.

    A cycle's `period` is in its input's units, which for a date are days.
    """

    kind: PartKind
    inputs: tuple[int, ...]
    period: float
    kernel: Kernel

    def values(self, model: Model, scaled: Floats) -> Floats:
        """On the scaled target. The parts and the function's offset add up to the function."""
        return replace(model.function, kernel=self.kernel, offset=0.0)(scaled)


def parts_of(model: Model) -> list[Part]:
    found: dict[tuple[PartKind, tuple[int, ...], float], list[Kernel]] = {}
    for product in _pieces(model.function.kernel, len(model.plan.features)):
        found.setdefault(_described(model, product), []).append(combined((product,)))
    return [Part(*key, reduce(operator.add, kernels)) for key, kernels in found.items() if key[1]]


def _pieces(kernel: Kernel, width: int) -> Iterator[tuple[Term, ...]]:
    """Its products, where one that merely adds up its inputs is split into those."""
    for product in kernel.products:
        term = product[0]
        if len(product) > 1 or term.factors != (term,) or getattr(term, "profile", None) != S:
            yield product
            continue
        for column, scale in zip(term.indices(width).tolist(), term.scales or [1.0] * width, strict=False):
            yield (replace(term, columns=(column,), scales=(scale,)),)


def _described(model: Model, product: tuple[Term, ...]) -> tuple[PartKind, tuple[int, ...], float]:
    plan = model.plan
    places = {place for term in product for place in term.indices(len(plan.features)) if plan.inputs[place].gain}
    inputs = tuple(
        sorted({index for place in places for index in plan.preparation.sources(plan.features[place].input)})
    )
    if len(inputs) != 1:
        return "joint", inputs, 0.0
    if any(plan.features[place].kind == "weekday" for place in places):
        return "cycle", inputs, 7.0
    if cycles := [term for term in product if isinstance(term, Periodic)]:
        unit = DAY if model.inputs[inputs[0]].kind == "date" else 1.0
        return "cycle", inputs, cycles[0].period * plan.inputs[min(places)].step / unit
    straight = len(product) == 1 and getattr(product[0], "pair", None) == DOT_PRODUCT and product[0].profile == S
    graded = all(plan.features[place].kind == "value" for place in places)
    return "line" if straight and graded else "effect", inputs, 0.0
