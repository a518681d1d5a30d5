"""A calibration's limits of detection and quantification, for one reading of a new specimen.

Both come from the prediction interval, so they follow a bend in the curve and noise that grows with the signal.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.calibration import MonotoneSearch
from svr_lab.engine.insight.tracing import Reach
from svr_lab.engine.validation.intervals import checked_validation
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import number

# Each end of this interval is passed 5% of the time.
DETECTION_LEVEL = 0.90
QUANTIFICATION_LEVEL, WIDEST_SHARE = 0.95, 1 / 3
DETECTION_METHOD = (
    "the prediction-band method of Hubaux and Vos (as in ISO 11843, with α = β = 5%): the lowest value whose reading "
    "passes, 95 times in 100, the level that a blank passes 5 times in 100"
)
QUANTIFICATION_METHOD = (
    "relative uncertainty (as in DIN 32645, with k = 3): the value from which half of the 95% interval is at most a "
    "third of the value"
)
_FINE_STEPS = 200


@dataclass(frozen=True)
class Limits:
    """A limit that can't be had is NaN, and the `notes` say why.

    `ceiling` is where quantification ends again as the curve flattens, if that is among the standards.
    Without a blank in the curve's reach, the limit of detection is only an upper bound, and is `cautious`.
    """

    heading: Heading
    detection: float = math.nan
    quantification: float = math.nan
    ceiling: float = math.nan
    cautious: bool = False
    notes: tuple[str, ...] = ()

    def stated(self) -> list[tuple[str, str]]:
        """The name and the value of each limit."""
        detection = "at most " * (self.cautious and math.isfinite(self.detection)) + self._text(self.detection)
        rows = [
            ("Limit of detection (LOD)", detection),
            ("Limit of quantification (LOQ)", self._text(self.quantification)),
        ]
        return rows + [("Upper limit of quantification", self._text(self.ceiling))] * math.isfinite(self.ceiling)

    def summary(self) -> str:
        return " ".join(f"{name}: {value}." for name, value in self.stated())

    def methods(self) -> list[str]:
        used = (("LOD", self.detection, DETECTION_METHOD), ("LOQ", self.quantification, QUANTIFICATION_METHOD))
        return [f"The {name} is by {method}." for name, value, method in used if math.isfinite(value)]

    def flag(self, x: float) -> str:
        if x < self.detection:
            return f"{'May be below' if self.cautious else 'Below'} the LOD ({self._text(self.detection)})."
        if x < self.quantification:
            return f"Below the LOQ ({self._text(self.quantification)})."
        return f"Above the upper limit of quantification ({self._text(self.ceiling)})." if x > self.ceiling else ""

    def _text(self, value: float) -> str:
        return number(value, self.heading.unit) if math.isfinite(value) else "none"


def limits_of(result: Result) -> Limits:
    """For a fit that is a calibration."""
    reach, (heading,), x = Reach.of(result.fit), result.fit.samples.inputs, result.fit.samples.x
    cannot = "No limit of detection or quantification can be had"
    if not reach.from_zero:
        why = "takes negative values" if reach.low < 0 else "has no standard near zero"
        return Limits(heading, notes=(f"{cannot}, since “{heading.name}” {why}.",))
    try:
        checked_validation(result, DETECTION_LEVEL)
    except Refusal as refusal:
        return Limits(heading, notes=(f"{cannot} without intervals. {refusal}",))
    detection = _detection(MonotoneSearch(result, reach, DETECTION_LEVEL))
    if detection > reach.high:
        return Limits(heading, notes=(f"{cannot}, since even the highest standard is not surely told from a blank.",))
    start, end = _quantifiable(MonotoneSearch(result, reach, QUANTIFICATION_LEVEL), detection)

    notes, lowest, floor = [], float(x[x > 0].min()), float(reach.grid[0])
    if math.isnan(start):
        notes.append("There is no LOQ, since half of the 95% interval is nowhere as small as a third of the value.")
    if below := [name for name, value in (("LOD", detection), ("LOQ", start)) if value < lowest]:
        subject = f"The {below[0]} lies" if len(below) == 1 else "Both lie"
        notes.append(
            f"{subject} below the lowest standard ({number(lowest, heading.unit)}), where no measurement confirms "
            "the curve."
        )
    if floor > 0:
        notes.append(f"No blank was measured, so the curve near {number(floor, heading.unit)} stands in for one.")
    elif reach.low > 0:
        notes.append("No blank was measured, so its reading comes from extending the curve to zero.")
    return Limits(heading, detection, start, end, floor > 0, tuple(notes))


def _detection(search: MonotoneSearch) -> float:
    """Where the interval's lower edge passes the critical level, which is the upper edge for a blank.

    A blank reads no higher than anything else does, so the lowest upper edge short of the standards holds for it.
    Its noise is taken to be no less than that of the lowest standard, since less was never seen.
    """
    (lower, upper), short = search.edges, search.reach.grid <= search.reach.low
    middle = search.middle.values[short]
    widths = upper.values[short] - middle
    critical = (middle + np.maximum(widths, widths[-1])).min()
    return max(float(lower.passing(np.array([critical]))[0]), float(search.reach.grid[0]))


def _quantifiable(search: MonotoneSearch, detection: float) -> tuple[float, float]:
    """The ends of the stretch, widest by ratio, in which values are precise enough. One at the top is NaN."""

    def precise(x: Floats) -> Bools:
        _, lower, upper = search.solve(search.sign * search.middle.curve(x))
        return upper - lower <= 2 * WIDEST_SHARE * x

    grid, high = search.reach.grid, search.reach.high
    x = np.r_[detection, grid[(grid > detection) & (grid <= high)]]
    x = x[x > 0]
    changes = np.flatnonzero(np.diff(precise(x), prepend=False, append=False))
    if not len(changes):
        return math.nan, math.nan
    starts, ends = changes[::2], changes[1::2] - 1
    widest = np.argmax(x[ends] / x[starts])

    def edge(inner: int, outer: int) -> float:
        fine = np.linspace(x[outer], x[inner], _FINE_STEPS)
        return float(fine[np.r_[precise(fine[:-1]), True].argmax()])

    start, end = int(starts[widest]), int(ends[widest])
    return edge(start, max(start - 1, 0)), edge(end, end + 1) if end + 1 < len(x) else math.nan
