"""Each term of a summed fit drawn by itself, on one scale, among the rows less all the other terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, group_means, ranks, thin
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.figures.extent import even_values
from svr_lab.engine.figures.figure import Axis, Bars, Figure, Layer, Line, Points
from svr_lab.engine.insight.cycle_axis import folding
from svr_lab.engine.insight.fit_figures import input_axis
from svr_lab.engine.insight.slices import typical_row
from svr_lab.engine.insight.terms import SizedTerm, by_size, effect_of, is_sum, merged, name_of, terms_of
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.parts import Part, parts_of
from svr_lab.engine.validation.result import Result
from svr_lab.engine.validation.series import time_input
from svr_lab.engine.wording import count, number

MOST_PLOTS, MOST_BARS, MOST_ROWS, MOST_NAMED_LEVELS = 6, 5, 2000, 12
POINTS_OF_A_CYCLE, POINTS_OF_AN_EFFECT, JOINT_BINS = 336, 601, 10
# The share of the rows at each end that may fall outside the common scale.
OFF_THE_SCALE = 0.002
# A cycle's first turn is drawn too if it differs from the last by this share of its range.
NOTABLE_CHANGE = 0.1


@dataclass(frozen=True, eq=False)
class TermFigures:
    """`plots` are of the largest terms, in order. If those aren't all, `sizes` has bars for the next."""

    plots: tuple[Figure, ...]
    sizes: Figure | None
    caption: str


def drawn_parts(fit: Fit) -> list[Part]:
    """An input's effect has its slope added in. Empty unless that leaves a sum."""
    if not is_sum(terms_of(fit.model)):
        return []
    groups: dict[object, list[Part]] = {}
    for part in sorted(parts_of(fit.model), key=lambda part: part.kind == "line"):
        groups.setdefault({"cycle": part, "joint": "joint"}.get(part.kind, part.inputs), []).append(part)
    parts = [merged(group) for group in groups.values()]
    return parts if is_sum(parts) else []


def term_figures(result: Result, progress: Progress | None = None) -> TermFigures | None:
    fit, progress = result.fit, progress or Progress()
    if not (terms := by_size(fit, drawn_parts(fit), progress)):
        return None
    usable = np.flatnonzero(fit.samples.measured)
    rows, time = _Rows.of(fit, fit.samples.take(usable[thin(len(usable), MOST_ROWS)])), time_input(fit)
    names = [_name(term.part, fit, time) for term in terms]
    plots = []
    for term, name in zip(terms[: MOST_PLOTS - (len(terms) > MOST_PLOTS)], names, strict=False):
        progress.check()
        x_axis, layers = _drawn(result, term.part, rows)
        plots.append(
            Figure(x_axis, Axis(), tuple(layers), f"{name}, ± {number(term.size, fit.samples.target.unit, 2)}")
        )
    y_axis = Axis(_with_unit("Effect", fit), limits=_common_limits(plots))
    sizes = _sizes_figure(fit, terms[len(plots) :], names[len(plots) :]) if len(plots) < len(terms) else None
    return TermFigures(tuple(replace(plot, y=y_axis) for plot in plots), sizes, _caption(fit, len(plots), len(terms)))


@dataclass(frozen=True, eq=False)
class _Rows:
    """Some fitted rows, with their residuals on the scale of the terms."""

    samples: Samples
    scaled: Floats
    residuals: Floats

    @staticmethod
    def of(fit: Fit, samples: Samples) -> "_Rows":
        scaled, target = fit.model.scaled(samples.x), fit.model.plan.target
        return _Rows(samples, scaled, (target.forward(samples.y) - fit.model.function(scaled)) * target.step)

    def points(self, x: Floats, own: Floats) -> Points:
        """Partial residuals."""
        known = np.isfinite(x)
        size = 5 if len(x) <= 300 else 3
        return Points(x[known], (own + self.residuals)[known], size=size, rows=self.samples.rows[known], tone="muted")


def _name(part: Part, fit: Fit, time: int | None) -> str:
    if part.kind in ("cycle", "joint"):
        return name_of(part, fit.samples.inputs)
    return "Trend" if part.inputs == (time,) else name_of(replace(part, kind="effect"), fit.samples.inputs)


def _drawn(result: Result, part: Part, rows: _Rows) -> tuple[Axis, list[Layer]]:
    fit, model, index = result.fit, result.fit.model, part.inputs[0]
    own = effect_of(part, model, rows.scaled)
    mean, heading, x = float(own.mean()), fit.samples.inputs[index], rows.samples.x[:, index]
    own, every = own - mean, fit.samples.x[:, index]

    def at(values: Floats) -> Floats:
        along = np.tile(typical_row(fit.samples), (len(values), 1))
        along[:, index] = values
        return effect_of(part, model, model.scaled(along)) - mean

    if part.kind == "joint":
        return _joint(result, part, rows, own)
    if part.kind == "cycle":
        fold = folding(heading, every, part.period)
        shares = (np.arange(POINTS_OF_A_CYCLE) + 0.5) / POINTS_OF_A_CYCLE
        first, last = (at(start + shares * fold.length) for start in (fold.first, fold.last))
        changed, places = np.abs(last - first).max() > NOTABLE_CHANGE * np.ptp(last), fold.places(shares)
        early = [Line(places, first, "dashed", 1.5, label="First", tone="orange")] if changed else []
        late = Line(places, last, label="Last" if changed else "", tone="blue")
        return fold.axis, [rows.points(fold.places(fold.shares(x)), own), *early, late]
    if heading.kind == "category":
        levels = np.unique(every)
        return _by_level(rows, index, own, levels, at(levels))
    x_axis = input_axis(result, index)
    grid = even_values(float(np.nanmin(every)), float(np.nanmax(every)), POINTS_OF_AN_EFFECT, x_axis)
    return x_axis, [rows.points(x, own), Line(grid, at(grid), tone="blue")]


def _joint(result: Result, part: Part, rows: _Rows, own: Floats) -> tuple[Axis, list[Layer]]:
    """Its value in each row, along the input that it follows most. The scatter of those values is the others' doing."""

    def followed(index: int) -> float:
        values = ranks(rows.samples.x[:, index])
        bins = ranks(values * JOINT_BINS // (values.max() + 1))
        return float(group_means(bins, own)[bins].std())

    index = max(part.inputs, key=followed)
    x = rows.samples.x[:, index]
    term = Points(x, own, "square", 3, label="The term", tone="blue")
    return input_axis(result, index), [rows.points(x, own), term]


def _by_level(rows: _Rows, index: int, own: Floats, levels: Floats, effects: Floats) -> tuple[Axis, list[Layer]]:
    """In order of effect. Of many levels, only the lowest and the highest are named."""
    heading, order = rows.samples.inputs[index], np.argsort(effects, kind="stable")
    names = tuple("(empty)" if np.isnan(level) else heading.levels[int(level)] for level in levels[order])
    places = np.argsort(order)[np.searchsorted(levels, rows.samples.x[:, index])].astype(float)
    x, effects = np.arange(len(levels), dtype=float), effects[order]
    if len(levels) <= MOST_NAMED_LEVELS:
        scattered = places + np.random.default_rng(0).uniform(-0.2, 0.2, len(places))
        x_axis = Axis(heading.label, limits=(-0.5, len(levels) - 0.5), categories=names)
        return x_axis, [rows.points(scattered, own), Points(x, effects, "square", 9, tone="blue")]
    return Axis(f"{count(len(levels), 'level')} of {heading.label}, in order of effect"), [
        rows.points(places + 1, own),
        Points(x + 1, effects, "square", 4, tone="blue"),
        Points(x[:1] + 1, effects[:1], "triangle", 10, label=names[0], tone="orange"),
        Points(x[-1:] + 1, effects[-1:], "diamond", 10, label=names[-1], tone="green"),
    ]


def _common_limits(plots: Sequence[Figure]) -> tuple[float, float] | None:
    ends: list[float] = []
    for layer in (layer for plot in plots for layer in plot.layers if isinstance(layer, Points | Line)):
        share = OFF_THE_SCALE if isinstance(layer, Points) and layer.rows is not None else 0
        ends += np.quantile(layer.y, (share, 1 - share)).tolist() if len(layer.y) else []
    margin = 0.05 * (max(ends) - min(ends))
    return (min(ends) - margin, max(ends) + margin) if margin else None


def _sizes_figure(fit: Fit, terms: Sequence[SizedTerm], names: Sequence[str]) -> Figure:
    sizes = np.array([term.size for term in terms[:MOST_BARS]])[::-1]
    labels = tuple(name.removeprefix("Effect of ") for name in names[:MOST_BARS])[::-1]
    bars = Bars(np.arange(len(sizes), dtype=float), sizes, horizontal=True, tone="blue")
    title = "The other terms" if len(terms) <= MOST_BARS else f"The largest of {len(terms):,} other terms"
    return Figure(Axis(_with_unit("Size", fit)), Axis(categories=labels), (bars,), title)


def _with_unit(text: str, fit: Fit) -> str:
    return f"{text} ({fit.samples.target.unit})" if fit.samples.target.unit else text


def _caption(fit: Fit, drawn: int, terms: int) -> str:
    which = "Each term" if drawn == terms else f"Each of the {drawn} largest terms"
    text = f"{which} is drawn about its mean, among the rows less all the other terms. ± is its standard deviation."
    has_slopes = any(term.kind == "line" for term in terms_of(fit.model))
    shared = "The Line among the fit's terms is shared out: each input's slope is drawn with its effect." * has_slopes
    return " ".join(filter(None, (text, shared, scale_caveat(fit))))


def scale_caveat(fit: Fit) -> str:
    """Empty unless the target's scale is warped."""
    target, heading = fit.model.plan.target, fit.samples.target
    if not target.is_warped:
        return ""
    centre = number(float(target.backward(np.zeros(1))[0]), heading.unit)
    return (
        f"The terms add up on a logarithm-like scale, so these are their effects where “{heading.name}” is near "
        f"{centre}; elsewhere they scale with it."
    )
