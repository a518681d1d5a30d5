"""The theory's curves as figures, for the experiments, the Theory panel and the Theory tab."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.figures.figure import Axis, Bars, Dash, Figure, Layer, Line, Points, Rule
from svr_lab.engine.figures.palette import SERIES
from svr_lab.engine.theory.efficiency import implied_density, loss, optimum, variance
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_model import NoiseModel
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.wording import number

LARGEST_TAU = 2.5
_TAUS = np.linspace(0, LARGEST_TAU, 126)
_XI = np.linspace(-4, 4, 201)
_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted")


def merit_label(noise: NoiseModel) -> str:
    return "variance / the mean's" if noise.fisher is None else "efficiency e"


def merit(noise: NoiseModel, relative_variance: Floats) -> Floats:
    """The efficiency or, for noise that has none, the variance itself; NaN where that is infinite."""
    if noise.fisher is None:
        return np.where(np.isfinite(relative_variance), relative_variance, np.nan)
    with np.errstate(divide="ignore"):
        return 1 / (noise.fisher * relative_variance)


@lru_cache(maxsize=64)
def merit_curve(noise: NoiseModel, slack: int) -> tuple[Line, Points]:
    """The theory's curve against τ, and its best point."""
    best = optimum(noise, slack)
    taus = np.union1d(_TAUS, [min(best.tau, LARGEST_TAU)])
    top = Points(np.array([best.tau]), merit(noise, np.array([best.variance])), "triangle", 11, tone="green")
    return Line(taus, merit(noise, variance(noise, taus, slack)), tone="blue"), top


def merit_axis(noise: NoiseModel, slack: int) -> Axis:
    top = 1.08 if noise.fisher else 1.3 * max(float(variance(noise, 0.0, slack)), optimum(noise, slack).variance, 1)
    return Axis(merit_label(noise), limits=(-0.04 * top, top if np.isfinite(top) else 5))


def efficiency_figure(noise: NoiseModel, slack: int, tau: float | None) -> Figure:
    """The curve, with a marker at the current τ that can be dragged. Past the axis it waits at the end."""
    curve, best = merit_curve(noise, slack)
    layers: tuple[Layer, ...] = (curve, replace(best, label=f"best {number(round(best.x[0], 2))}"))
    axis = merit_axis(noise, slack)
    if tau is not None and axis.limits:
        shown = np.array([min(tau, LARGEST_TAU)])
        height = np.minimum(np.nan_to_num(merit(noise, variance(noise, shown, slack))), 0.95 * axis.limits[1])
        marker = Points(
            shown, height, size=15, hollow=True, tone="red", handle="tau", label=f"yours {number(round(tau, 2))}"
        )
        layers += (marker,)
    return Figure(Axis("ε/σ", limits=(-0.1, LARGEST_TAU + 0.1)), axis, layers)


def histogram_figure(noise: NoiseModel, errors: Floats, tau: float, label: str) -> Figure:
    """A histogram of errors in units of σ, under the noise model, with the tube's edges."""
    bins = int(np.clip(np.sqrt(len(errors)), 6, 24)) * 2 + 1
    counts, edges = np.histogram(errors, bins, (_XI[0], _XI[-1]))
    width = edges[1] - edges[0]
    heights, density = counts / (width * len(errors)), noise.density(_XI)
    layers = (
        Bars(edges[:-1] + width / 2, heights, 0.9 * width, tone="muted"),
        Line(_XI, density, tone="blue"),
        Rule(-tau, tone="orange"),
        Rule(tau, tone="orange"),
    )
    # Whole steps keep the axis still while ε is dragged.
    top = 0.25 * np.ceil(max(1.4 * min(density.max(), 1.5), heights.max()) / 0.25)
    return Figure(Axis(label, limits=(_XI[0], _XI[-1])), Axis("density", limits=(0, top)), layers)


def loss_figure(tau: float, slack: int) -> Figure:
    xi = np.union1d(_XI[::4], np.clip([-tau, tau], _XI[0], _XI[-1]))
    top = _XI[-1] ** slack
    return Figure(
        Axis("residual/σ", limits=(_XI[0], _XI[-1])),
        Axis("loss/σ" if slack == 1 else "loss/σ²", limits=(-0.06 * top, top)),
        (Line(xi, loss(xi, tau, slack), tone="orange"),),
    )


def implied_figure(noise: NoiseModel, tau: float, slack: int) -> Figure:
    """The density for which the loss is maximum likelihood, over the real one, at σ = 1."""
    layers = (
        Line(_XI, noise.density(_XI), tone="blue", label="the noise, φ"),
        Line(_XI, implied_density(_XI, tau, slack), "dashed", tone="orange", label="implied by the loss, Φ"),
    )
    return Figure(Axis("ξ/σ"), Axis("density"), layers)


def comparison_figures(noises: Sequence[NoiseModel], slack: int) -> tuple[Figure, Figure]:
    """The densities overlaid, and their efficiency curves. Without a finite I, a noise model has no curve."""
    densities: list[Layer] = []
    curves: list[Layer] = []
    for index, noise in enumerate(noises):
        tone, dash = SERIES[index % len(SERIES)], _DASHES[index % len(_DASHES)]
        densities.append(Line(_XI, noise.density(_XI), dash, tone=tone, label=noise.label))
        if noise.fisher is not None:
            curve, best = merit_curve(noise, slack)
            curves += [Line(curve.x, curve.y, dash, tone=tone), Points(best.x, best.y, "triangle", 10, tone=tone)]
    return (
        Figure(Axis("ξ/σ"), Axis("density"), tuple(densities)),
        Figure(Axis("ε/σ"), Axis("efficiency e", limits=(0, 1.08)), tuple(curves), f"{slack}-norm slack"),
    )


@lru_cache(maxsize=2)
def shape_figures(slack: int) -> tuple[Figure, Figure]:
    """For polynomial noise, the best τ and the efficiency there against the exponent p."""
    shapes = np.union1d(np.geomspace(0.6, 20, 45), [1.0, 2.0])
    optima = [optimum(noise_model(NoiseSpec("polynomial", float(p))), slack) for p in shapes]

    def figure(label: str, values: Floats) -> Figure:
        laplace, gaussian = shapes == 1, shapes == 2
        layers = (
            Line(shapes, values, tone="ink"),
            Points(shapes[laplace], values[laplace], "square", 9, tone="orange", label="Laplace"),
            Points(shapes[gaussian], values[gaussian], "circle", 9, tone="blue", label="Gaussian"),
        )
        return Figure(Axis("polynomial noise: exponent p", log=True), Axis(label), layers, f"{slack}-norm slack")

    return (
        figure("best ε/σ", np.array([best.tau for best in optima])),
        figure("efficiency there", np.array([best.efficiency for best in optima])),
    )
