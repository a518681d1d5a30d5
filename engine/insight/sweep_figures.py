"""The sweeps of the settings as figures, each with a caption that says how to read it."""

import numpy as np

from svr_lab.engine.data.table import Heading
from svr_lab.engine.figures.figure import Axis, Figure, Heatmap, Layer, Line, Points, Rule
from svr_lab.engine.insight.sweeps import EpsilonSweep, SettingsMap, width_of
from svr_lab.engine.wording import number

# Bad cells above this multiple of the least error share one colour, which leaves the rest for the good ones.
_COLOUR_REACH = 2.0


def epsilon_figure(sweep: EpsilonSweep) -> Figure:
    layers: tuple[Layer, ...] = (
        Line(sweep.epsilons, sweep.errors, tone="blue"),
        Points(sweep.epsilons, sweep.errors, size=6, tone="blue"),
        Rule(sweep.current, dash="solid", label=f"This fit, {number(sweep.current)}", tone="orange"),
    )
    if sweep.theory is not None:
        layers += (Rule(sweep.theory, label=f"Theory, {number(sweep.theory)}", tone="green"),)
    return Figure(_in_units("ε", sweep.target), _in_units("Held-out RMSE", sweep.target), layers, "Error along ε")


def epsilon_caption(sweep: EpsilonSweep) -> str:
    caption = f"From {sweep.basis}, with all else kept, so compare these errors only with each other."
    return caption + (" The theory has no best ε for lopsided noise." if sweep.theory is None else "")


def map_figure(found: SettingsMap) -> Figure:
    costs, errors, error_axis = found.costs, found.errors, _in_units("Held-out RMSE", found.target)
    middle = len(costs) // 2
    if found.gammas is None:
        rule = Rule(float(costs[middle]), dash="solid", label="This fit", tone="orange")
        curve = (Line(costs, errors[0], tone="blue"), Points(costs, errors[0], size=6, tone="blue"), rule)
        return Figure(Axis("C", log=True), error_axis, curve, "Error along C")

    widths, known = width_of(found.gammas), np.isfinite(errors).any()
    shown = (
        np.minimum(errors, max(_COLOUR_REACH * np.nanmin(errors), np.nanquantile(errors, 0.25))) if known else errors
    )
    layers: list[Layer] = [Heatmap(costs, widths[::-1], shown[::-1], label=error_axis.label)]
    if not found.reshaped:
        layers.append(Points(costs[[middle]], widths[[middle]], size=15, hollow=True, label="This fit", tone="orange"))
    if known:
        row, column = found.best()
        layers.append(Points(costs[[column]], widths[[row]], "star", 11, label="Least", tone="red"))
    return Figure(Axis("C", log=True), Axis("Width, 1/√(2γ)", log=True), tuple(layers), "Error over C and width")


def map_caption(found: SettingsMap) -> str:
    caption = f"From {found.basis}."
    if found.gammas is not None:
        caption += " The top colour includes all that is worse."
    if found.reshaped:
        caption += (
            f" On these rows this fit scores {number(found.current, found.target.unit)}. It is not on the map,"
            " because fixing C and γ takes away the scales or the direction that were chosen for it."
        )
    return caption


def _in_units(name: str, target: Heading) -> Axis:
    return Axis(Heading(name, unit=target.unit).label)
