"""Gradient descent on level curves, against the closed form."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.figures.figure import Axis, Figure, Layer, Line, Points, Rule
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.lessons.common import draggable, level_curves, mark, settled
from svr_lab.engine.lessons.least_squares import LeastSquares
from svr_lab.engine.lessons.lesson import Lesson, Menu, Scene, Slider, State

SPAN = (-3.0, 3.0)
BEST = np.array([1.0, 0.5])
ESCAPED = 1e3  # a path this far out never comes back
AT_REST = 1e-3  # a gradient this short counts as zero
ROWS_PER_COLUMN = 10
COLUMNS_TIP = f"The size of Φ, at {ROWS_PER_COLUMN} rows a column, for which the closed form's cost is counted in steps"


class TwoValleys:
    """A surface that is not convex: valleys at w₁ = −1.5 and 2, the second deeper, and a saddle at the origin."""

    def error(self, w: Floats) -> Floats:
        first, second = w[..., 0], w[..., 1]
        return first**4 / 8 - first**3 / 12 - 3 * first**2 / 4 + second**2 + 2

    def gradient(self, w: Floats) -> Floats:
        return np.array([w[0] * (w[0] + 1.5) * (w[0] - 2) / 2, 2 * w[1]])

    def hessian(self, w: Floats) -> Floats:
        return np.diag([1.5 * w[0] ** 2 - w[0] / 2 - 1.5, 2])

    def closed_form(self) -> Floats:
        """The deeper of the gradient's three roots."""
        return np.array([2.0, 0.0])


Landscape = LeastSquares | TwoValleys
LANDSCAPES: dict[str, Landscape] = {
    "Least squares": LeastSquares.around(BEST, 0.6),
    "Narrow valley": LeastSquares.around(BEST, 0.98),
    "Two valleys": TwoValleys(),
}


def descend(landscape: Landscape, start: Floats, step: float, steps: int) -> Floats:
    path = [start]
    while len(path) <= steps and np.abs(path[-1]).max() < ESCAPED:
        path.append(path[-1] - step * landscape.gradient(path[-1]))
    return np.array(path)


def closed_form_in_steps(rows: float, columns: float) -> float:
    """The multiplications in half of ΦᵀΦ and its Cholesky factor, over those in one gradient."""
    return (rows * columns**2 / 2 + columns**3 / 6) / (2 * rows * columns)


def scene(state: State) -> Scene:
    landscape = list(LANDSCAPES.values())[int(state["surface"])]
    start = np.concatenate(state.placed(np.array([-2.0]), np.array([1.5])))
    path = descend(landscape, start, state["step"], int(state["steps"]))
    gradient, direction = landscape.gradient(start), _unit(state["angle"])
    curvatures = np.linalg.eigvalsh(landscape.hessian(path[-1]))
    distances = np.linalg.norm(path - landscape.closed_form(), axis=1)
    readouts = {
        "gradient's length at start": np.linalg.norm(gradient),
        "slope along u at start": gradient @ direction,
        "gradient's length at end": np.linalg.norm(landscape.gradient(path[-1])),
        "least curvature": curvatures[0],
        "greatest curvature": curvatures[1],
        "distance from minimum": distances[-1],
        "closed form's cost in steps": closed_form_in_steps(ROWS_PER_COLUMN * state["columns"], state["columns"]),
    }
    approach = Line(np.arange(len(path), dtype=float), np.maximum(distances, 1e-12), tone="blue")
    figures = (
        _map_figure(landscape, path, gradient, direction),
        Figure(Axis("step"), Axis("distance", log=True), (approach,), "Distance from the minimum"),
        _slope_figure(gradient, state["angle"]),
    )
    return Scene(figures, {name: settled(value) for name, value in readouts.items()}, _verdict(landscape, path))


def _unit(degrees: float | Floats) -> Floats:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _verdict(landscape: Landscape, path: Floats) -> str:
    end = path[-1]
    if np.linalg.norm(landscape.gradient(end)) > AT_REST:
        if len(path) > 1 and landscape.error(end) > landscape.error(path[-2]) * (1 - 1e-9):
            return "The steps are too long: they overshoot, and the error doesn't fall."
        return "The gradient is not yet zero, so this is not yet a minimum."
    if np.linalg.eigvalsh(landscape.hessian(end))[0] < 0:
        return "The gradient is zero, but the surface curves down in one direction: a saddle."
    if landscape.error(end) > landscape.error(landscape.closed_form()) + AT_REST:
        return "The gradient is zero and every curvature is positive: a minimum, but only a local one."
    return "The gradient is zero and every curvature is positive: descent has found the global minimum."


def _arrow(start: Floats, direction: Floats, label: str, tone: Tone) -> Line:
    tip, side = start + direction, 0.1 * np.array([-direction[1], direction[0]])
    x, y = np.array([start, tip, tip - 0.2 * direction + side, tip, tip - 0.2 * direction - side]).T
    return Line(x, y, tone=tone, label=label)


def _map_figure(landscape: Landscape, path: Floats, gradient: Floats, direction: Floats) -> Figure:
    start, lowest = path[0], landscape.closed_form()
    layers: tuple[Layer, ...] = (
        *level_curves(landscape.error, SPAN, landscape.error(lowest) + np.arange(0.35, 8, 0.55) ** 2),
        *level_curves(landscape.error, SPAN, [float(landscape.error(start))], "orange", 1.5),
        mark(lowest, "minimum", "orange", "diamond", ring=True),
        Line(path[:, 0], path[:, 1], width=1.5, tone="blue", label="descent"),
        Points(path[:, 0], path[:, 1], size=5, tone="blue"),
        _arrow(start, gradient / (np.linalg.norm(gradient) or 1), "∇E", "red"),
        _arrow(start, direction, "u", "green"),
        draggable(*start[:, None]),
    )
    return Figure(Axis("w₁", limits=SPAN), Axis("w₂", limits=SPAN), layers, "Drag the starting point", True)


def _slope_figure(gradient: Floats, angle: float) -> Figure:
    angles = np.linspace(0, 360, 121)
    layers = (
        Rule(0, vertical=False, tone="muted", dash="dotted"),
        Line(angles, gradient @ _unit(angles), tone="green"),
        mark((angle, float(gradient @ _unit(angle))), "", "green"),
    )
    return Figure(Axis("direction of u (°)"), Axis("∇E · u"), layers, "Slope at the start")


LESSON = Lesson(
    "descent",
    "Gradient descent",
    (
        Slider("step", "Step η", "Each step moves by η times the gradient", 0.1, 0.01, 1, log=True),
        Slider("steps", "Steps", "How many steps are taken", 20, 1, 500, log=True, whole=True),
        Slider("angle", "u (°)", "The direction in which the slope at the start is measured", 0, 0, 360),
        Slider("columns", "Columns", COLUMNS_TIP, 2, 2, 100_000, log=True, whole=True),
        Menu("surface", "Surface", "The error that is minimised", tuple(LANDSCAPES)),
    ),
    scene,
)
