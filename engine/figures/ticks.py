"""Ticks for the screen and for exports. Every label is the whole value, never an offset from a hidden one.

Positions on a logarithmic axis are exponents of ten, except near its knee.
"""

import math
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np

from svr_lab.engine.figures.extent import LARGEST_EXPONENT, off_axis, on_axis
from svr_lab.engine.figures.figure import Axis

DAY = 86_400
MONTH = 365.2425 * DAY / 12
TIME_STEPS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 21_600, 43_200, DAY, 2 * DAY, 7 * DAY, 14 * DAY)
MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000)
CALENDAR_SECONDS = (-6e10, 2.5e11)  # about the years 70 to 9900
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FEWEST_STEPS, MOST_STEPS_FOR_A_SCALE, STEPS_FACTOR = 2.5, 20, 1.25
LEAST_CROWDING = 0.9
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Ticks = tuple[list[float], list[str]]


def choose_ticks(
    axis: Axis, low: float, high: float, length: float, pitch: float, room: Callable[[str], float] | None = None
) -> Ticks:
    """As many as lie at least `pitch` apart on an axis of this length, and give each line of a label its `room`."""
    if not (math.isfinite(high - low) and high > low and length >= 1):
        return [], []
    steps = length / pitch if axis.categories else max(length / pitch, FEWEST_STEPS)
    positions, labels = _ticks(axis, low, high, (high - low) / steps)
    while len(positions) < 2 and steps < MOST_STEPS_FOR_A_SCALE and not axis.categories:  # one tick shows no scale
        steps *= STEPS_FACTOR
        positions, labels = _ticks(axis, low, high, (high - low) / steps)
    while room and len(positions) > 1:
        closest = min(after - before for before, after in pairwise(positions)) / (high - low) * length
        if closest >= max(room(line) for label in labels for line in label.split("\n")):
            break
        steps /= STEPS_FACTOR
        fewer = _ticks(axis, low, high, (high - low) / steps)
        if len(fewer[0]) < 2 and not axis.categories:
            ends = [positions[0], positions[-1]]
            return ends, _date_labels(ends) if _is_date(axis, low, high) else [labels[0], labels[-1]]
        positions, labels = fewer
    return positions, labels


def number_labels(values: Sequence[float]) -> list[str]:
    """Evenly spaced values, each with just the digits that tell it from its neighbours."""
    largest = max(map(abs, values), default=0)
    step = values[1] - values[0] if len(values) > 1 else largest
    if step == 0:
        return ["0"] * len(values)
    last = math.floor(math.log10(step) + 1e-3)
    if any(abs(value / 10.0**last - round(value / 10.0**last)) > 0.1 for value in values):
        last -= 1
    first = math.floor(math.log10(largest) + 1e-15)
    if first >= -4 and (first < 7 or first - last > 4):
        grouping = "," if first >= 4 else ""
        labels = [f"{value:z{grouping}.{max(0, -last)}f}" for value in values]
    else:
        scaled = [f"{value / 10.0**first:.{max(0, first - last)}f}×{_power(first)}" for value in values]
        labels = ["0" if abs(value) < step / 100 else text for value, text in zip(values, scaled, strict=True)]
    return [label.replace("-", "−") for label in labels]


def _power(exponent: int) -> str:
    return "10" + str(exponent).translate(SUPERSCRIPTS)


def _ticks(axis: Axis, low: float, high: float, least_step: float) -> Ticks:
    if axis.categories:
        positions = _multiples(max(low, 0), min(high, len(axis.categories) - 1), math.ceil(least_step))
        return positions, [axis.categories[round(position)] for position in positions]
    if axis.log:
        return _ticks_with_zero(axis, low, high, least_step) if axis.knee else _log_ticks(low, high, least_step)
    if _is_date(axis, low, high):
        return (seconds := _moments(low, high, least_step)), _date_labels(seconds)
    return (values := _multiples(low, high, _round_step(least_step))), number_labels(values)


def _round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(lead * decade for lead in (1, 2, 5, 10, 20) if lead * decade >= least)


def _multiples(low: float, high: float, step: float) -> list[float]:
    """An end that is a multiple but for rounding counts as one."""
    indices = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return list(dict.fromkeys(float(index * step) for index in indices))


def _log_ticks(low: float, high: float, least_step: float) -> Ticks:
    if high - low < 1 and max(abs(low), abs(high)) < LARGEST_EXPONENT and 10**high > 10**low:
        # Evenly spaced values crowd at the top, so their step is wider.
        step = _round_step(1.5 * least_step * (10**high - 10**low) / (high - low))
        values = [value for value in _multiples(10**low, 10**high, step) if value > 0]
        return [math.log10(value) for value in values], number_labels(values)
    return _decade_ticks(low, high, least_step)


def _decade_ticks(low: float, high: float, least_step: float) -> Ticks:
    if least_step < math.log10(2):
        marks = [(lead, power) for power in range(math.floor(low), math.floor(high) + 1) for lead in (1, 2, 5)]
        marks = [(lead, power) for lead, power in marks if low <= power + math.log10(lead) <= high]
    else:
        marks = [(1, round(power)) for power in _multiples(low, high, math.ceil(least_step))]
    positions = [power + math.log10(lead) for lead, power in marks]
    if all(-3 <= position <= 4 for position in positions):
        return positions, [f"{lead * 10.0**power:g}" for lead, power in marks]
    return positions, [("" if lead == 1 else f"{lead}×") + _power(power) for lead, power in marks]


def _ticks_with_zero(axis: Axis, low: float, high: float, least_step: float) -> Ticks:
    start, end, zero = off_axis(low, axis), off_axis(high, axis), math.log10(axis.knee / 2)
    if high - low < 1 and end > start:
        values = _multiples(start, end, _round_step(1.5 * least_step * (end - start) / (high - low)))
        return on_axis(np.array(values), axis).tolist(), number_labels(values)
    marks = [(0.0, "0")]
    for sign, prefix, inner, outer in ((1, "", start, end), (-1, "−", -end, -start)):
        if outer <= (first := max(inner, axis.knee / 2)):
            continue
        # Each side has the ticks of a plain logarithmic axis, less those that crowd as it turns linear.
        powers, labels = _decade_ticks(math.log10(first), math.log10(outer), least_step)
        last = math.inf
        for power, label in zip(powers[::-1], labels[::-1], strict=True):
            position = float(on_axis(np.array(10.0**power), axis))
            if min(last - position, position - zero) >= LEAST_CROWDING * least_step:
                marks.append((sign * 10.0**power, prefix + label))
                last = position
    marks = sorted(mark for mark in marks if mark[0] or low <= zero <= high)
    return on_axis(np.array([value for value, _ in marks]), axis).tolist(), [label for _, label in marks]


def _is_date(axis: Axis, low: float, high: float) -> bool:
    return axis.date and not axis.log and CALENDAR_SECONDS[0] < low < high - 1e-3 < CALENDAR_SECONDS[1]


def _moments(low: float, high: float, least_step: float) -> list[float]:
    if least_step <= 0.5:
        return _multiples(low, high, _round_step(least_step))
    if least_step <= TIME_STEPS[-1]:
        return _multiples(low, high, next(step for step in TIME_STEPS if step >= least_step))
    months = next((step for step in MONTH_STEPS if step * MONTH >= least_step), 120_000)
    first, last = (EPOCH + timedelta(seconds=seconds) for seconds in (low, high))
    counts = range(math.ceil(first.year * 12 / months) * months, last.year * 12 + 12, months)
    starts = ((datetime(count // 12, count % 12 + 1, 1, tzinfo=UTC) - EPOCH).total_seconds() for count in counts)
    return [start for start in starts if low <= start <= high]


def _date_labels(seconds: Sequence[float]) -> list[str]:
    """A time of day has its date on a second line, wherever that is new."""
    stamps = [(EPOCH + timedelta(seconds=second)).isoformat(" ", "microseconds")[:26] for second in seconds]
    # Each label ends where every one of them goes on with nothing but the start of a year, month, day or minute.
    blank = "0000-01-01 00:00:00.000000"
    end = next(end for end in (4, 7, 10, 16, 19, 21, 22, 23, 26) if all(s[end:] == blank[end:] for s in stamps))
    if end <= 10:
        return [stamp[:end] for stamp in stamps]
    return [
        stamp[11:end] + ("" if stamp[:10] == before[:10] else "\n" + stamp[:10])
        for before, stamp in pairwise(["", *stamps])
    ]
