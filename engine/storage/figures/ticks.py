"""Ticks that can be read on their own: every label is the whole value, never an offset from a hidden one."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.font_manager import FontProperties

from svr_lab.engine.figures.figure import Axis
from svr_lab.engine.storage.figures.style import fitted, font_size, text_width

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
CALENDAR_SECONDS = (-6e10, 2.5e11)  # About the years 70 to 9900.

Ticks = tuple[list[float], list[str]]


def set_ticks(drawn: DrawnAxis, axis: Axis, length: float) -> None:
    """Put as many ticks on an axis of `length` points as leave room between their labels."""
    low, high = sorted(map(float, drawn.get_view_interval()))
    size, horizontal = font_size(), drawn.axis_name == "x"  # type: ignore[attr-defined]
    font = FontProperties(size=0.9 * size)
    if axis.categories:
        room = 4 * size if horizontal else 1.15 * size
        positions = list(range(0, len(axis.categories), math.ceil(len(axis.categories) * room / length)))
        width = 0.9 * length / len(positions) if horizontal else 13 * size
        labels = [fitted(axis.categories[at], width, 0.9 * size, 2 if horizontal else 1) for at in positions]
        drawn.set_ticks(positions, labels)
        return
    is_date = axis.date and CALENDAR_SECONDS[0] < low < high - 1e-3 < CALENDAR_SECONDS[1]
    choose = _log_ticks if axis.log else _date_ticks if is_date else _even_ticks
    chosen: Ticks | None = None
    for most in range(max(2, min(9, int(length / (2 * size)))), 1, -1):
        values, texts = choose(low, high, most)
        if chosen is None or len(values) >= 2:
            chosen = values, texts
        widest = max((text_width(line, font) for text in texts for line in text.split("\n")), default=0)
        if not horizontal or len(values) * (widest + size) <= length:
            break
    assert chosen
    drawn.set_ticks(*chosen)
    drawn.set_minor_formatter(ticker.NullFormatter())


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


def _within(values: Sequence[float], low: float, high: float) -> list[float]:
    slack = 1e-9 * (high - low)
    return [float(value) for value in values if low - slack <= value <= high + slack]


def _even_ticks(low: float, high: float, most: int) -> Ticks:
    values = _within(ticker.MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high), low, high)
    return values, number_labels(values)


def _log_ticks(low: float, high: float, most: int) -> Ticks:
    if high < 8 * low:
        return _even_ticks(low, high, most)
    exponents = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    marks = [(factor, power) for power in exponents for factor in (1, 2, 5) if low <= factor * 10.0**power <= high]
    decades = [mark for mark in marks if mark[0] == 1]
    if len(marks) > most and len(decades) >= 2:
        marks = decades[:: math.ceil(len(decades) / most)]
    values = [factor * 10.0**power for factor, power in marks]
    if values[0] >= 1e-3 and values[-1] <= 1e4:
        return values, [f"{value:g}" for value in values]
    return values, [("" if factor == 1 else f"{factor}×") + _power(power) for factor, power in marks]


def _date_ticks(low: float, high: float, most: int) -> Ticks:
    if high - low < 3:
        seconds = _even_ticks(low, high, most)[0]
    else:
        locator = dates.AutoDateLocator(UTC, minticks=2, maxticks=max(most, 5))
        days = locator.tick_values(EPOCH + timedelta(seconds=low), EPOCH + timedelta(seconds=high))  # type: ignore
        seconds = _within(np.round(np.asarray(days) * 86400).tolist(), low, high)
        seconds = seconds[:: max(1, math.ceil(len(seconds) / (most + 1)))]
    stamps = [(EPOCH + timedelta(seconds=second)).isoformat(" ", "microseconds")[:26] for second in seconds]
    # Each label ends where every one of them goes on with nothing but the start of a year, month, day or minute.
    blank = "0000-01-01 00:00:00.000000"
    end = next(end for end in (4, 7, 10, 16, 19, 21, 22, 23, 26) if all(s[end:] == blank[end:] for s in stamps))
    if end <= 10:
        return seconds, [stamp[:end] for stamp in stamps]
    before = ["", *stamps]
    days_shown = ["" if stamp[:10] == before[at][:10] else "\n" + stamp[:10] for at, stamp in enumerate(stamps)]
    return seconds, [stamp[11:end] + day for stamp, day in zip(stamps, days_shown, strict=True)]
