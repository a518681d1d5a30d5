"""An axis for one turn of a cycle: the hours of a day, the days of a week, the months of a year, or any other."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.table import Heading
from svr_lab.engine.data.time_spans import HOUR, WEEK, YEAR, period_unit
from svr_lab.engine.figures.figure import Axis
from svr_lab.engine.svr.encoding import FIRST_WEEKDAY

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# length: (its axis, a time at which a turn begins). A month's tick marks its first day.
CALENDAR = {
    DAY: (Axis("Hour of the day", limits=(0, 24)), 0.0),
    WEEK: (Axis("Day of the week", limits=(-0.5, 6.5), categories=WEEKDAYS), -FIRST_WEEKDAY * DAY),
    YEAR: (Axis("Time of year", limits=(-0.5, 11.5), categories=MONTHS), -YEAR / 24),
}
# Over the whole series, a cycle that the calendar names stays within this share of a turn of it.
IN_STEP = 0.04


@dataclass(frozen=True)
class Folding:
    """The `first` and the `last` whole turn begin at these times. On the axis, a turn runs between its limits."""

    axis: Axis
    length: float
    first: float
    last: float

    def shares(self, times: Floats) -> Floats:
        """How far each time is through its turn."""
        return (times - self.last) / self.length % 1

    def places(self, shares: Floats) -> Floats:
        assert self.axis.limits
        return np.interp(shares, (0, 1), self.axis.limits)


def folding(heading: Heading, times: Floats, period: float) -> Folding:
    length, low, high = period * period_unit(heading), float(np.nanmin(times)), float(np.nanmax(times))
    axis, origin = _plain_axis(heading, length), 0.0
    for usual, (named, start) in CALENDAR.items() if heading.kind == "date" else ():
        if abs(1 / length - 1 / usual) * max(high - low, usual) < IN_STEP:
            axis, origin = named, high - (high - start) % usual
    first = low + (origin - low) % length
    return Folding(axis, length, first, max(high - length - (high - origin) % length, first))


def _plain_axis(heading: Heading, length: float) -> Axis:
    if heading.kind != "date":
        return Axis(f"{heading.label}, within the cycle", limits=(0, length))
    unit, size = ("Days", DAY) if length > 2 * DAY else ("Hours", HOUR) if length > 2 * HOUR else ("Seconds", 1.0)
    return Axis(f"{unit} into the cycle", limits=(0, length / size))
