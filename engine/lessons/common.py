"""Controls and layers that several lessons use."""

from collections.abc import Callable, Iterable

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.figures.figure import Line, Marker, Points
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.lessons.lesson import Menu, Slider

Span = tuple[float, float]
Surface = Callable[[Floats], Floats]  # from weights, along the last axis, to heights

SIGNS = Menu("signs", "ξ, ξ* ≥ 0", "Whether the slacks must be positive or zero", ("Required", "Dropped"))


def epsilon_slider(default: float, high: float) -> Slider:
    return Slider("epsilon", "ε", "The half-width of the band in which errors cost nothing", default, 0, high)


def cost_slider(default: float) -> Slider:
    return Slider("C", "C", "The price of slack, against the flatness of the curve", default, 0.01, 100, log=True)


def draggable(x: Floats, y: Floats, label: str = "", tone: Tone = "ink") -> Points:
    return Points(x, y, size=10, handle="points", label=label, tone=tone)


def mark(place: Iterable[float], label: str, tone: Tone, marker: Marker = "circle", ring: bool = False) -> Points:
    x, y = place
    return Points(np.array([x]), np.array([y]), marker, 18 if ring else 11, ring, label=label, tone=tone)


def strokes(x: Floats, start: Floats, end: Floats, tone: Tone, label: str = "") -> Line:
    """Upright strokes, bolder than the stems that suit a crowded plot."""
    heights = np.column_stack([start, end, np.full(len(x), np.nan)]).ravel()
    return Line(np.repeat(x, 3), heights, width=2.5, tone=tone, label=label)


def level_curves(
    surface: Surface, span: Span, levels: Iterable[float], tone: Tone = "muted", width: float = 1
) -> list[Line]:
    """The curves reach past the square `span`, because a plot with equal scales shows more along one axis."""
    from contourpy import contour_generator

    margin = (span[1] - span[0]) / 2
    ticks = np.linspace(span[0] - margin, span[1] + margin, 241)
    tracer = contour_generator(ticks, ticks, surface(np.stack(np.meshgrid(ticks, ticks), axis=-1)))
    curves = (np.asarray(curve) for level in levels for curve in tracer.lines(level))
    return [Line(curve[:, 0], curve[:, 1], width=width, tone=tone) for curve in curves]


def settled(value: float) -> float:
    """A readout without the solvers' last digits, so that zero shows as 0."""
    return round(float(value), 6) + 0.0
