"""The terms of a fitted sum, measured and named."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, thin
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.table import Heading
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.parts import Part, parts_of
from svr_lab.engine.svr.record import Decision, Record, decided
from svr_lab.engine.tuning.explanation import explain
from svr_lab.engine.tuning.timeline import WEEK, YEAR
from svr_lab.engine.wording import listed, number

CALENDAR = {1.0: "daily", WEEK / DAY: "weekly", YEAR / DAY: "yearly"}
MEASURED_ROWS = 200
# A part is named if it varies by these shares of the noise and of the largest part.
SEEN_IN_NOISE, SEEN_IN_SIGNAL = 0.2, 0.03
# A trend rises or falls if its ends are this share of its range apart.
ONE_WAY = 0.6


def part_name(part: Part, inputs: Sequence[Heading]) -> str:
    """As a label, such as “Yearly cycle”."""
    named = listed([inputs[index].name for index in part.inputs], 3)
    if part.kind == "cycle":
        words = _cycle(part, inputs[part.inputs[0]]).removeprefix("a ")
        return words[0].upper() + words[1:]
    return {"line": "Slope along", "effect": "Effect of", "joint": "Joint effect of"}[part.kind] + f" {named}"


def _cycle(part: Part, heading: Heading) -> str:
    if heading.kind != "date":
        is_year = abs(part.period - 1) < 1e-3 and "year" in f"{heading.name} {heading.unit}".lower()
        return "a yearly cycle" if is_year else f"a cycle of {number(part.period, heading.unit)}"
    if usual := [word for days, word in CALENDAR.items() if abs(part.period / days - 1) < 1e-3]:
        return f"a {usual[0]} cycle"
    units = ((YEAR / DAY, "years"), (1.0, "days"), (1 / 24, "hours"), (1 / 1440, "minutes"))
    days, unit = next((each for each in units if part.period >= 2 * each[0]), (1 / DAY, "seconds"))
    return f"a cycle of {number(part.period / days)} {unit}"


def with_terms_recorded(fit: Fit, time: int | None) -> Fit:
    """`time` is the input along which the rows are a series, if they were fitted as one."""
    model, plan = fit.model, fit.model.plan
    if len(plan.kernel.products) == 1 and time is None:
        return fit
    x = fit.samples.x[thin(len(fit.samples), MEASURED_ROWS)]
    x = x if time is None else x[np.argsort(x[:, time])]
    scaled = model.scaled(x)
    values = {part: part.values(model, scaled) for part in parts_of(model)}
    least = max(SEEN_IN_NOISE * plan.noise.sigma / plan.target.step, SEEN_IN_SIGNAL * max(map(np.std, values.values())))
    seen = {part: each for part, each in values.items() if each.std() > least or part.kind == "cycle"}
    found = tuple(_decisions(seen, model.inputs, time))
    found += (decided("small terms", "some", "measured"),) if len(seen) < len(values) else ()
    record = Record((*plan.record.decisions, *found))
    return replace(
        fit, model=replace(model, plan=replace(plan, record=record, reasons=explain(record, model.target.unit)))
    )


def _decisions(values: dict[Part, Floats], inputs: Sequence[Heading], time: int | None) -> Iterator[Decision]:
    """Each lists its inputs by the size of their effects, the largest first."""
    own: dict[int, Floats] = {}
    for part, each in values.items():
        if part.kind in ("line", "effect"):
            own[part.inputs[0]] = own.get(part.inputs[0], 0) + each
    if time in own:
        trend = own.pop(time)
        change = (trend[-1] - trend[0]) / (float(np.ptp(trend)) or 1.0)
        way = "a rising trend" if change > ONE_WAY else "a falling trend" if change < -ONE_WAY else "a wandering level"
        yield decided("trend", way, "measured")
    if cycles := {_cycle(part, inputs[part.inputs[0]]): part.period for part in values if part.kind == "cycle"}:
        yield decided("cycles", "found", "measured", tuple(cycles), **cycles)
    order, curved = (
        sorted(own, key=lambda index: -own[index].std()),
        {p.inputs[0] for p in values if p.kind == "effect"},
    )
    for question, is_curved in (("slopes", False), ("effects", True)):
        if names := tuple(inputs[index].name for index in order if (index in curved) == is_curved):
            yield decided(question, "found", "measured", names)
    joint = [part for part in values if part.kind == "joint"]
    if joint:
        together = sorted({index for part in joint for index in part.inputs})
        yield decided("joint effect", "found", "measured", tuple(inputs[index].name for index in together))
    rest = [np.std(each) for part, each in values.items() if part.kind in ("joint", "cycle") or part.inputs[0] == time]
    if len(order) + len(rest) > 1 and order and own[order[0]].std() > max(rest, default=0):
        yield decided("largest effect", inputs[order[0]].name, "measured")
