"""An axis's limits as they are typed: numbers, or dates on an axis of dates."""

import math

from svr_lab.engine.data.edits import format_cell, parse_cell
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Axis


def parse_limit(axis: Axis, text: str) -> float | None:
    try:
        value = parse_cell(_heading(axis), text)
    except Refusal:
        wanted = "a date such as 2021-03-04" if axis.date else "a number"
        raise Refusal(f"A limit of this axis must be {wanted}, not “{text.strip()}”.") from None
    return None if math.isnan(value) else value


def limit_text(axis: Axis, value: float | None) -> str:
    return "" if value is None else format_cell(_heading(axis), value)


def _heading(axis: Axis) -> Heading:
    return Heading(axis.label, "date" if axis.date else "number")
