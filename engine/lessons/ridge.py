"""From least squares, through ridge regression, to SVR."""

import numpy as np

from svr_lab.engine.arrays import Floats, root_mean_square
from svr_lab.engine.figures.figure import Axis, Band, Figure, Layer, Line, Rule
from svr_lab.engine.lessons.common import draggable, epsilon_slider, settled
from svr_lab.engine.lessons.least_squares import LeastSquares
from svr_lab.engine.lessons.lesson import Lesson, Menu, Scene, Slider, State
from svr_lab.engine.lessons.small_fits import linear_svr
from svr_lab.engine.wording import number

X_SPAN, Y_SPAN = (-1.08, 1.08), (-2.2, 2.2)
SIGMA = 0.25
NOISE = SIGMA * np.array([0.6, -1.2, 1.1, 0.3, -1.5, 0.9, -0.4, 1.4, -0.8, -1.1, 1.3, -0.6])
X = np.linspace(-1, 1, len(NOISE))
GRID = np.linspace(-1, 1, 301)
DEGREES = range(1, len(X))


def truth(x: Floats) -> Floats:
    return np.sin(np.pi * x)


def powers(x: Floats, degree: int) -> Floats:
    return x[:, None] ** np.arange(1, degree + 1)


def ridge_curve(x: Floats, y: Floats, degree: int, penalty: float, at: Floats) -> Floats:
    """The polynomial's values `at` these places. Centring leaves the intercept free, as it is in SVR."""
    centre = powers(x, degree).mean(axis=0)
    design, targets = powers(x, degree) - centre, y - y.mean()
    # Dragged points can share an x, and then least squares has many answers.
    w = LeastSquares(design, targets).closed_form(penalty) if penalty else np.linalg.lstsq(design, targets)[0]
    return (powers(at, degree) - centre) @ w + y.mean()


def posterior_spread(x: Floats, degree: int, penalty: float) -> Floats:
    """The curve's posterior standard deviation on the grid, for w ~ N(0, σ²/λ) and a flat prior on b."""
    centre = powers(x, degree).mean(axis=0)
    design, places = powers(x, degree) - centre, powers(GRID, degree) - centre
    spread = np.linalg.solve(design.T @ design + penalty * np.eye(degree), places.T)
    return SIGMA * np.sqrt(1 / len(x) + np.sum(places.T * spread, axis=0))


def scene(state: State) -> Scene:
    x, y = state.placed(X, truth(X) + NOISE)
    degree, penalty = int(state["degree"]), state["lambda"]
    C = 1 / (2 * penalty)
    plain, ridge = (ridge_curve(x, y, degree, amount, GRID) for amount in (0, penalty))
    _, solution = linear_svr(powers(x, degree), y, state["epsilon"], C, slack=2 - int(state["norm"]))
    svr = solution.function(powers(GRID, degree))
    spread = 2 * posterior_spread(x, degree, penalty)
    layers = (
        Band(GRID, ridge - spread, ridge + spread, tone="orange"),
        Line(GRID, truth(GRID), "dotted", tone="muted", label="truth"),
        Line(GRID, plain, width=1.5, tone="purple", label="least squares"),
        Line(GRID, ridge, width=4, tone="orange", label="ridge"),
        Line(GRID, svr, "dashed", 1.5, label="SVR"),
        draggable(x, y),
    )
    distance = settled(np.abs(svr - ridge).max())
    readouts = {
        "least squares at the points": settled(root_mean_square(ridge_curve(x, y, degree, 0, x) - y)),
        "least squares from truth": root_mean_square(plain - truth(GRID)),
        "ridge from truth": root_mean_square(ridge - truth(GRID)),
        "SVR from truth": root_mean_square(svr - truth(GRID)),
        "C = 1/(2λ)": C,
        "support vectors": int(np.count_nonzero(solution.beta)),
    }
    relation = f"differs from ridge by up to {number(distance)}" if distance else "and ridge are the same curve"
    fits = Figure(Axis("x", limits=X_SPAN), Axis("y", limits=Y_SPAN), layers, "Three fits of one polynomial")
    return Scene((fits, _error_figure(x, y, degree, penalty)), readouts, f"SVR {relation}. Errors are RMS.")


def _error_figure(x: Floats, y: Floats, degree: int, penalty: float) -> Figure:
    def errors(amount: float, at: Floats, wanted: Floats) -> Floats:
        return np.array([root_mean_square(ridge_curve(x, y, each, amount, at) - wanted) for each in DEGREES])

    degrees = np.array(DEGREES, float)
    layers: tuple[Layer, ...] = (
        Rule(degree, tone="muted"),
        Line(degrees, errors(0, x, y), "dotted", tone="purple", label="least squares at the points"),
        Line(degrees, errors(0, GRID, truth(GRID)), tone="purple", label="least squares from truth"),
        Line(degrees, errors(penalty, GRID, truth(GRID)), width=4, tone="orange", label="ridge from truth"),
    )
    return Figure(Axis("degree"), Axis("RMS error", limits=(-0.03, 1.0)), layers, "Overfitting")


LESSON = Lesson(
    "ridge",
    "From least squares",
    (
        Slider("degree", "Degree", "The polynomial's highest power", 9, 1, DEGREES[-1], whole=True),
        Slider("lambda", "λ", "The price of large weights; SVR gets C = 1/(2λ)", 0.01, 1e-4, 100, log=True),
        epsilon_slider(0, 1),
        Menu("norm", "Slack", "How SVR charges for slack", ("2-norm", "1-norm")),
    ),
    scene,
)
