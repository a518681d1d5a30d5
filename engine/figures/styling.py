"""What the user has changed in the look of a plot."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.extent import Span, extent, off_axis, on_axis
from svr_lab.engine.figures.figure import Axis, Figure


@dataclass(frozen=True)
class AxisStyling:
    """None leaves a part as the plot has it."""

    label: str | None = None
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if not all(end is None or math.isfinite(end) for end in (self.low, self.high)):
            raise Refusal("An axis's limits must be finite.")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise Refusal("An axis's lower limit must be below its upper one.")

    @property
    def has_limits(self) -> bool:
        return self.low is not None or self.high is not None


@dataclass(frozen=True)
class Styling:
    """`plot` is the plot's name and its axes' own labels, so a label or a limit never passes to other quantities.

    With `means`, replicates are drawn as their mean ± SD.
    """

    plot: tuple[str, ...] = ()
    title: str | None = None
    x: AxisStyling = AxisStyling()
    y: AxisStyling = AxisStyling()
    grid: bool = False
    colour_by: str = ""
    means: bool = False

    @property
    def limits(self) -> tuple[float | None, ...]:
        return self.x.low, self.x.high, self.y.low, self.y.high

    def following(self, leader: "Styling") -> "Styling":
        """For a plot under another, whose x axis it shares unless it has a styling of its own."""
        return replace(self, x=leader.x) if self.x == AxisStyling() else self

    def without_limits(self) -> "Styling":
        return replace(self, x=AxisStyling(self.x.label), y=AxisStyling(self.y.label))


def plot_key(name: str, figure: Figure) -> tuple[str, ...]:
    return name, figure.x.label, figure.y.label


def framed(figure: Figure, styling: Styling) -> Figure:
    """With the title, labels, limits and grid. Limits that an axis can't have are passed over."""
    spans = extent(figure) if styling.x.has_limits or styling.y.has_limits else (None, None)
    x, y = _framed_axis(figure.x, styling.x, spans[0]), _framed_axis(figure.y, styling.y, spans[1])
    return replace(figure, x=x, y=y, title=figure.title if styling.title is None else styling.title, grid=styling.grid)


def check_limits(figure: Figure, styling: Styling) -> None:
    for side, axis, wanted, span in zip(
        "xy", (figure.x, figure.y), (styling.x, styling.y), extent(figure), strict=True
    ):
        if wanted.has_limits and axis.categories:
            raise Refusal(f"The {side} axis shows categories, so it takes no limits.")
        if wanted.has_limits and _limits(axis, wanted, span) is None:
            if axis.log and any(end is not None and end <= 0 for end in (wanted.low, wanted.high)):
                raise Refusal(f"The {side} axis is logarithmic, so its limits must be above 0.")
            raise Refusal(f"These limits leave nothing to show on the {side} axis.")


def _framed_axis(axis: Axis, wanted: AxisStyling, span: Span | None) -> Axis:
    limits = _limits(axis, wanted, span) if span and wanted.has_limits else None
    return replace(axis, label=axis.label if wanted.label is None else wanted.label, limits=limits or axis.limits)


def _limits(axis: Axis, wanted: AxisStyling, span: Span) -> Span | None:
    low = off_axis(span[0], axis) if wanted.low is None else wanted.low
    high = off_axis(span[1], axis) if wanted.high is None else wanted.high
    first, last = on_axis(np.array([low, high]), axis).tolist()
    return (low, high) if 1e-13 * abs(last) < last - first < math.inf else None
