"""Rows as points: a limit is an arrow towards the values that it allows, and a row that is set aside is hollow."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.figures.figure import Marker, Points
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.svr.fit import Fit

BELOW, ABOVE, SET_ASIDE = "Below a limit", "Above a limit", "Set aside"


@dataclass(frozen=True, eq=False)
class Kind:
    """How some of the rows are drawn. `among` None is all of them."""

    among: Bools | None = None
    label: str = ""
    marker: Marker = "circle"
    tone: Tone = "muted"
    growth: float = 0
    hollow: bool = False


def limit_kinds(censoring: Ints | None, sideways: bool = False) -> list[Kind]:
    """`sideways` is for a plot with the reading on its x axis."""
    if censoring is None:
        return []
    below = Kind(censoring < 0, BELOW, "left" if sideways else "down", "ink", 5)
    above = Kind(censoring > 0, ABOVE, "right" if sideways else "up", "ink", 5)
    return [kind for kind in (below, above) if np.any(kind.among)]


def special_kinds(fit: Fit, sideways: bool = False) -> list[Kind]:
    kinds, aside = limit_kinds(fit.samples.censoring, sideways), fit.model.plan.set_aside
    if aside and (among := np.isin(fit.samples.rows, aside) & fit.samples.measured).any():
        kinds.append(Kind(among, SET_ASIDE, "square", "red", 2, hollow=True))
    return kinds


def row_points(
    x: Floats, y: Floats, rows: Ints, size: float, kinds: list[Kind], shown: Bools | None = None, handle: str = ""
) -> list[Points]:
    """A layer for each kind. A row of several kinds is drawn once, as the last of them."""
    layers = []
    free = shown
    if not (placed := ~np.isnan(x)).all():
        free = placed if shown is None else shown & placed
    for kind in reversed(kinds):
        among = kind.among if free is None else free if kind.among is None else free & kind.among
        place = slice(None) if among is None else among
        marks = x[place], y[place], kind.marker, size + kind.growth, kind.hollow, rows[place]
        layers.append(Points(*marks, label=kind.label, tone=kind.tone, handle=handle))
        if among is not None:
            free = ~among if free is None else free & ~among
    return layers[::-1]
