"""The ε-band and its slacks."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.figures.figure import Axis, Band, Figure, Line, Points
from svr_lab.engine.lessons.common import SIGNS, cost_slider, draggable, epsilon_slider, mark, settled, strokes
from svr_lab.engine.lessons.lesson import Lesson, Scene, State
from svr_lab.engine.lessons.small_fits import line_without_signs, linear_svr
from svr_lab.engine.theory.efficiency import loss

X_SPAN, Y_SPAN = (-3.2, 3.2), (-3.0, 3.0)
SCATTER = np.array([0.1, -0.3, 0.8, 0.0, -0.9, 0.2, -0.15, 1.2, -0.25, 0.3, -0.7, 0.05])
X = np.linspace(-2.75, 2.75, len(SCATTER))
FIRST_HELD = int(SCATTER.argmax())


def scene(state: State) -> Scene:
    x, y = state.placed(X, 0.5 * X + SCATTER)
    epsilon, C = state["epsilon"], state["C"]
    held = FIRST_HELD if state.held is None else state.held
    if state["signs"]:
        slope, intercept, slacks = line_without_signs(x, y, epsilon, C, slack=1)
    else:
        (slope,), solution = linear_svr(x, y, epsilon, C)
        intercept = solution.function.offset
        slacks = np.maximum(np.outer([1, -1], y - solution.fitted) - epsilon, 0)
    residuals = y - slope * x - intercept
    inside = sum(settled(abs(residual) - epsilon) <= 0 for residual in residuals)
    readouts = {
        "ξ of the ringed point": slacks[0, held],
        "its ξ*": slacks[1, held],
        "slope w": slope,
        "½w²": slope**2 / 2,
        "C Σ(ξ + ξ*)": C * slacks.sum(),
        "objective": slope**2 / 2 + C * slacks.sum(),
        "points in the band": inside,
    }
    if state["signs"]:
        remark = "Each point's two slacks now add up to −2ε wherever the line is, so the data has no say."
    else:
        remark = _place(residuals[held], epsilon)
    figures = (_fit_figure(x, y, slope, intercept, epsilon, held), _loss_figure(residuals, epsilon, held))
    return Scene(figures, {name: settled(value) for name, value in readouts.items()}, remark)


def _place(residual: float, epsilon: float) -> str:
    beyond = settled(abs(residual) - epsilon)
    if beyond < 0:
        return "The ringed point is inside the band and costs nothing."
    if beyond == 0:
        return "The ringed point is on the band's edge: it costs nothing, but can hold the band in place."
    side, slack = ("above", "ξ") if residual > 0 else ("below", "ξ*")
    return f"The ringed point is {side} the band, so only its {slack} is positive."


def _fit_figure(x: Floats, y: Floats, slope: float, intercept: float, epsilon: float, held: int) -> Figure:
    ends = np.array(X_SPAN)
    line, fitted = slope * ends + intercept, slope * x + intercept
    above, below = y > fitted + epsilon, y < fitted - epsilon
    layers = (
        Band(ends, line - epsilon, line + epsilon, tone="blue", label="ε-band"),
        Line(ends, line, tone="blue", label="f(x)"),
        strokes(x[above], fitted[above] + epsilon, y[above], tone="red", label="ξ"),
        strokes(x[below], fitted[below] - epsilon, y[below], tone="green", label="ξ*"),
        mark((x[held], y[held]), "", "orange", ring=True),
        draggable(x, y),
    )
    return Figure(Axis("x", limits=X_SPAN), Axis("y", limits=Y_SPAN), layers, "Drag any point")


def _loss_figure(residuals: Floats, epsilon: float, held: int) -> Figure:
    reach = max(3.0, 1.1 * float(np.abs(residuals).max()))
    corners = np.array([-reach, -epsilon, epsilon, reach])
    losses = loss(residuals, epsilon, 1)
    grid = np.linspace(-reach, reach, 121)
    layers = (
        Line(grid, grid**2, "dotted", 1.5, tone="purple", label="squared"),
        Line(grid, np.abs(grid), "dashed", 1, tone="muted", label="absolute"),
        Line(corners, loss(corners, epsilon, 1), tone="blue", label="ε-insensitive"),
        Points(residuals, losses),
        mark((residuals[held], losses[held]), "", "orange", ring=True),
    )
    x_axis = Axis("residual y − f(x)", limits=(-reach, reach))
    return Figure(x_axis, Axis("loss", limits=(-0.2, reach)), layers, "What each point costs")


LESSON = Lesson(
    "band",
    "The ε-band",
    (epsilon_slider(0.4, 2.5), cost_slider(1), SIGNS),
    scene,
)
