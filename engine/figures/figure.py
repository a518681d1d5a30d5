"""A plot as a value. All coordinates are in the data's own units, and all text is plain text."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.figures.palette import Tone

Marker = Literal["circle", "square", "triangle", "diamond", "cross", "star", "up", "down", "left", "right"]
Dash = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True)
class Axis:
    """A `date` axis holds seconds since 1970. `categories` name the positions 0, 1, 2 and so on.

    A `log` axis with a `knee` turns linear within that distance of 0, so that a blank has a place on it.
    """

    label: str = ""
    log: bool = False
    date: bool = False
    limits: tuple[float, float] | None = None
    categories: tuple[str, ...] = ()
    knee: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    """A layer with a `label` is in the legend. One with a `handle` can be dragged, and is reported by it.

    One that `may_run_off` the top or the foot, as an interval does, never squeezes the others flat.
    """

    label: str = ""
    tone: Tone = "ink"
    handle: str = ""
    may_run_off: bool = False


@dataclass(frozen=True, eq=False)
class Points(Layer):
    """Points with `rows`, their row numbers, can be selected."""

    x: Floats
    y: Floats
    marker: Marker = "circle"
    size: float = 7
    hollow: bool = False
    rows: Ints | None = None


@dataclass(frozen=True, eq=False)
class Line(Layer):
    """NaN breaks the line."""

    x: Floats
    y: Floats
    dash: Dash = "solid"
    width: float = 2


@dataclass(frozen=True, eq=False)
class Band(Layer):
    """A shaded region between two curves."""

    x: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Stems(Layer):
    """Vertical strokes, for slacks and error bars. Those `of_rows` belong each to one row's point."""

    x: Floats
    start: Floats
    end: Floats
    _: KW_ONLY
    capped: bool = False
    of_rows: bool = False


@dataclass(frozen=True, eq=False)
class Bars(Layer):
    """Bars that rise from zero, or with `horizontal` run right from it."""

    positions: Floats
    lengths: Floats
    thickness: float = 0.8
    horizontal: bool = False


@dataclass(frozen=True, eq=False)
class Rule(Layer):
    """A straight line across the whole plot."""

    position: float
    vertical: bool = True
    dash: Dash = "dashed"


@dataclass(frozen=True, eq=False)
class Heatmap(Layer):
    """`values[i, j]` lies at `x[j]`, `y[i]`, on a grid that is even on its axes. `label` names the colour bar."""

    x: Floats
    y: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class Figure:
    """Layers are drawn in order. `equal_scales` keeps circles round. Unless `grid` says, only paper has one."""

    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    title: str = ""
    equal_scales: bool = False
    grid: bool | None = None
