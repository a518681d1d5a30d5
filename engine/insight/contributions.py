"""One prediction as a baseline and a Shapley value for each input.

A path leads from a fitted row to the row in question, one input at a time, in a random order and in its reverse.
The steps of a path add up to the difference between its ends, so the sum is exact however few paths there are.
"""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, thin
from svr_lab.engine.data.table import Column, Heading
from svr_lab.engine.figures.figure import Axis, Bars, Figure, Rule
from svr_lab.engine.insight.spectra import channels_of, feature_owners, input_names
from svr_lab.engine.insight.stepping import stepped_values
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.wording import count, number

# Terms of the kernel sums to spend on one row.
BUDGET = 1e7
FEWEST_STARTS, MOST_STARTS = 12, 200
POOL, DRAWS = 4_000, 300
MOST_BARS = 8


@dataclass(frozen=True, eq=False)
class Contributions:
    """`effects` has a row for each row and a column for each input. That of a spectrum goes by its first channel."""

    baseline: float
    effects: Floats


def contributions(fit: Fit, x: Floats, progress: Progress | None = None) -> Contributions:
    """The baseline is the mean prediction for fitted rows. A row that can't be predicted gets NaN."""
    model, progress, owners = fit.model, progress or Progress(), feature_owners(fit)
    used = np.unique(owners[[transform.gain != 0 for transform in model.plan.inputs]])
    cost = 2 * max(len(used), 1) * (len(model.function.centres) + 1) * (1 + len(owners) / 30)
    starts, before = _starts(fit, int(np.clip(BUDGET / cost, FEWEST_STARTS, MOST_STARTS)))
    repeats = -(-FEWEST_STARTS * 4 // len(starts)) if len(starts) == len(fit.samples) else 1
    starts, before = np.tile(starts, (2 * repeats, 1)), np.tile(before, 2 * repeats)
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(len(used)), (len(starts) // 2, 1)), axis=1)
    turns = np.vstack([turns, len(used) - 1 - turns])
    feature_turns = turns[:, np.searchsorted(used, owners).clip(max=len(used) - 1)] if len(used) else turns

    with np.errstate(over="ignore", invalid="ignore"):
        values = model.predict(np.where(np.isinf(x).any(axis=1, keepdims=True), np.nan, x))
    effects, rows = np.full(x.shape, np.nan), np.flatnonzero(np.isfinite(values))
    effects[rows] = 0
    for done, (row, scaled) in enumerate(zip(rows, model.scaled(x[rows]), strict=True)):
        progress.report(done / len(rows), "Explaining")
        along = np.empty((len(starts), len(used) + 1))
        along[:, 0], along[:, -1] = before, values[row]
        if len(used) > 1:  # the last step ends at the row itself
            along[:, 1:-1] = model.in_units(stepped_values(model.function, starts, scaled, feature_turns)[:, :-1])
        effects[row, used] = np.take_along_axis(np.diff(along, axis=1), turns, axis=1).mean(axis=0)
    return Contributions(float(before.mean()), effects)


def _starts(fit: Fit, how_many: int) -> tuple[Floats, Floats]:
    """Scaled fitted rows and their predictions: of many random choices, that whose means are most like the table's."""
    pool = thin(len(fit.samples), POOL)
    scaled = fit.model.scaled(fit.samples.x[pool])
    values = fit.model.in_units(fit.model.function(scaled))
    if len(pool) <= how_many:
        return scaled, values
    described = np.column_stack([scaled, values])
    spreads = described.std(axis=0)
    described = (described - described.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    described[:, -1] *= 3 * scaled.shape[1] ** 0.5  # the baseline is on show, so it counts for most
    rng = np.random.default_rng(0)
    choices: list[Ints] = [rng.choice(len(pool), how_many, replace=False) for _ in range(DRAWS)]
    best = min(choices, key=lambda rows: float(np.square(described[rows].mean(axis=0)).sum()))
    return scaled[best], values[best]


def contribution_columns(fit: Fit, found: Contributions) -> list[Column]:
    """The channels of a spectrum only move together, so each has an equal share of its effect."""
    effects, unit, channels = found.effects.copy(), fit.samples.target.unit, list(channels_of(fit))
    if channels:
        effects[:, channels] = effects[:, channels[:1]] / len(channels)
    baseline = Column(Heading("baseline", unit=unit), np.where(np.isnan(effects[:, 0]), np.nan, found.baseline))
    named = zip(fit.samples.inputs, effects.T, strict=True)
    return [baseline, *(Column(Heading(f"effect_{heading.name}", unit=unit), values) for heading, values in named)]


def contribution_figure(fit: Fit, row: Floats, progress: Progress | None = None, most: int = MOST_BARS) -> Figure:
    """The largest effects, and the rest as one bar, so that the bars still add up."""
    found, names, target = contributions(fit, row[None], progress), input_names(fit), fit.samples.target
    (effects,) = found.effects
    order = sorted(names, key=lambda index: -abs(effects[index]))
    shown, rest = (order, []) if len(order) <= most else (order[: most - 1], order[most - 1 :])
    labels = [names[index] for index in shown]
    labels += [count(len(rest), "other")] if rest else []
    lengths = np.r_[effects[shown], [effects[rest].sum()] if rest else []][::-1]
    places, rises = np.arange(len(lengths), dtype=float), lengths >= 0
    layers = (
        Bars(places[rises], lengths[rises], 0.7, horizontal=True, tone="blue"),
        Bars(places[~rises], lengths[~rises], 0.7, horizontal=True, tone="orange"),
        Rule(0, dash="solid", tone="muted"),
    )
    ends = number(found.baseline, digits=4), number(found.baseline + effects.sum(), target.unit, 4)
    title = f"From the average of {ends[0]} to this row's {ends[1]}"
    return Figure(Axis(f"Effect on {target.label}"), Axis(categories=tuple(labels[::-1])), layers, title)
