"""Puts the ticks on an axis of matplotlib's, measured in the figure's font."""

import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.font_manager import FontProperties

from svr_lab.engine.figures.extent import on_axis, values_at
from svr_lab.engine.figures.figure import Axis
from svr_lab.engine.figures.ticks import choose_ticks
from svr_lab.engine.storage.figures.style import fitted, font_size, text_width

MOST_STEPS = 9


def set_ticks(drawn: DrawnAxis, axis: Axis, length: float) -> None:
    """`length` is in points."""
    low, high = sorted(on_axis(np.array(drawn.get_view_interval()), axis).tolist())
    size, horizontal = font_size(), drawn.axis_name == "x"  # type: ignore[attr-defined]
    font = FontProperties(size=0.9 * size)
    if axis.categories:
        # Names are wrapped, shortened or stood upright, so that few need be left out.
        upright = horizontal and length < 4 * size * (high - low)
        drawn.set_tick_params(labelrotation=90 * upright)
        horizontal &= not upright
        positions, names = choose_ticks(axis, low, high, length, (4 if horizontal else 1.15) * size)
        width = 0.9 * length / max(len(positions), 1) if horizontal else (7 if upright else 13) * size
        labels = [fitted(name, width, 0.9 * size, 2 if horizontal else 1) for name in names]
    else:
        room = (lambda line: text_width(line, font) + size) if horizontal else None
        positions, labels = choose_ticks(axis, low, high, length, max(2 * size, length / MOST_STEPS), room)
    drawn.set_ticks(values_at(np.array(positions), axis), labels)
    if axis.log and axis.knee:
        drawn.set_minor_locator(ticker.NullLocator())
    drawn.set_minor_formatter(ticker.NullFormatter())
