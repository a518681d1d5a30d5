"""The cycles of a fitted sum."""

from svr_lab.engine.kernels.periodic import Periodic
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.parts import Part, parts_of
from svr_lab.engine.svr.plan import Plan


def has_cycles(plan: Plan) -> bool:
    periodic = any(isinstance(term, Periodic) for term in plan.kernel.terms)
    return periodic or any(feature.kind == "weekday" for feature in plan.features)


def cycles_of(model: Model) -> list[Part]:
    return [part for part in parts_of(model) if part.kind == "cycle"] if has_cycles(model.plan) else []
