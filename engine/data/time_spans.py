"""Lengths of time along a column, in its raw units: round ones, their words, and typed ones."""

import math
import re

from svr_lab.engine.data.column_names import words
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.reading.numbers import parse_typed_number
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import number

HOUR, WEEK, YEAR = DAY / 24, 7 * DAY, 365.2425 * DAY
MONTH = YEAR / 12
UNITS = {"second": 1.0, "minute": 60.0, "hour": HOUR, "day": DAY, "week": WEEK, "month": MONTH, "year": YEAR}
_SHORT_UNITS = {"s": "second", "sec": "second", "min": "minute", "h": "hour", "d": "day", "y": "year", "yr": "year"}
_CLOCK_SPANS = (30.0, 60.0, 120.0, 300.0, 900.0, 1800.0, HOUR, 2 * HOUR, 6 * HOUR, 12 * HOUR)
_CALENDAR_SPANS = (*_CLOCK_SPANS, DAY, 3 * DAY, WEEK, 2 * WEEK, MONTH, 3 * MONTH, 6 * MONTH)
# Months and years differ in length by up to this factor from their means.
UNEVENNESS = 1.04
_WITH_A_UNIT = re.compile(r"(.*?) *([a-z]+)", re.IGNORECASE)


def round_spans(heading: Heading, shortest: float, longest: float) -> list[float]:
    """In rising order, each two or three times the one before."""
    if not 0 < shortest <= longest:
        return []

    def decimal(unit: float) -> list[float]:
        powers = range(math.floor(math.log10(shortest / unit)), math.ceil(math.log10(longest / unit)) + 1)
        return [float(f"{digit}e{power}") * unit for power in powers for digit in (1, 2, 5)]

    spans = decimal(1.0)
    if heading.kind == "date":
        years = [span for span in decimal(YEAR) if span >= YEAR]
        spans = [*(span for span in spans if span <= 10), *_CALENDAR_SPANS, *years]
    return [span for span in spans if shortest / UNEVENNESS <= span <= longest * UNEVENNESS]


def span_words(heading: Heading, span: float) -> str:
    """As in “2 years”. A column of plain numbers gives its unit, or its name if that is one."""
    if heading.kind == "date":
        longer = [name for name, size in UNITS.items() if span >= size * 0.999]
        noun = next((name for name in reversed(longer[-2:]) if _is_whole(span / UNITS[name])), "")
        noun = noun or next((name for name in reversed(longer) if span >= 2 * UNITS[name] and name != "week"), "second")
        span /= UNITS[noun]
    elif heading.unit:
        return number(span, heading.unit, 4)
    elif (noun := words(heading.name).removesuffix("s")) not in (*UNITS, "quarter", "step"):
        noun = "unit"
    amount = number(span, digits=3)
    return f"{amount} {noun}{'' if amount == '1' else 's'}"


def _is_whole(value: float) -> bool:
    return value < 100 and abs(value / round(value) - 1) < 1e-3


def period_unit(heading: Heading) -> float:
    """Cycles are given in the column's units, which for a date are days."""
    return DAY if heading.kind == "date" else 1.0


def parse_period(text: str, is_date: bool) -> float:
    """A cycle's length, in the column's units. On a date it may have a unit of its own, as in “12 h” or “year”."""
    amount, scale = text.strip(), 1.0
    if is_date and (spelled := _WITH_A_UNIT.fullmatch(amount)):
        unit = _SHORT_UNITS.get(spelled[2].lower(), spelled[2].lower().removesuffix("s"))
        amount, scale = (spelled[1] or "1", UNITS[unit] / DAY) if unit in UNITS else (amount, scale)
    value = parse_typed_number(amount)
    if value is None or not 0 < value < math.inf:
        wanted = "a number of days above 0, or a time such as 12 h or 1 year" if is_date else "a number above 0"
        raise Refusal(f"The length of a cycle must be {wanted}, not “{text}”.")
    return value * scale
