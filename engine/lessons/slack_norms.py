"""1-norm against 2-norm slack under an outlier."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.figures.figure import Axis, Band, Dash, Figure, Layer, Line
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.lessons.common import SIGNS, cost_slider, draggable, epsilon_slider, mark, settled
from svr_lab.engine.lessons.lesson import Lesson, Scene, Slider, State
from svr_lab.engine.lessons.small_fits import line_without_signs, linear_svr
from svr_lab.engine.wording import number

X_SPAN, Y_SPAN = (-3.2, 3.2), (-5.0, 11.0)
TRUE_SLOPE = 0.5
SCATTER = np.array([0.2, -0.3, 0.1, 0.4, -0.2, -0.4, 0.3, 0.0, -0.1, 0.35, -0.25, 0.0])
X = np.linspace(-2.75, 2.75, len(SCATTER))
OUTLIER = len(X) - 1
HEIGHTS = np.linspace(*Y_SPAN, 33)
LOOKS: dict[int, tuple[Tone, Dash]] = {1: ("blue", "solid"), 2: ("orange", "dashed")}


def scene(state: State) -> Scene:
    x, y = state.placed(X, TRUE_SLOPE * X + SCATTER)
    epsilon, C, signless = state["epsilon"], state["C"], bool(state["signs"])
    ends = np.array(X_SPAN)
    lines: list[Layer] = [Line(ends, TRUE_SLOPE * ends, "dotted", tone="muted", label="truth")]
    sweeps: list[Layer] = []
    readouts: dict[str, float] = {}
    for slack, (tone, dash) in LOOKS.items():
        slope, intercept, pull = _fit(x, y, epsilon, C, slack, signless)
        line, name = slope * ends + intercept, f"{slack}-norm"
        slopes = np.array([_fit(x, np.append(y[:OUTLIER], top), epsilon, C, slack, signless)[0] for top in HEIGHTS])
        lines += [Band(ends, line - epsilon, line + epsilon, tone=tone), Line(ends, line, dash, tone=tone, label=name)]
        sweeps += [Line(HEIGHTS, slopes, dash, tone=tone, label=name), mark((y[OUTLIER], slope), "", tone)]
        readouts |= {f"{name} slope": settled(slope), f"{name} pull β": settled(pull)}
    lines += [mark((x[OUTLIER], y[OUTLIER]), "", "red", ring=True), draggable(x, y)]
    figures = (
        Figure(Axis("x", limits=X_SPAN), Axis("y", limits=Y_SPAN), tuple(lines), "Drag the ringed outlier"),
        Figure(Axis("the outlier's y", limits=Y_SPAN), Axis("slope w"), tuple(sweeps), "How far the line follows"),
    )
    if signless:
        remark = "Without the sign constraints the 1-norm line ignores the data, and the 2-norm line is unmoved."
    else:
        pulls = [number(abs(readouts[f"{slack}-norm pull β"])) for slack in LOOKS]
        remark = (
            f"The outlier pulls the 1-norm line with {pulls[0]}, never above C, and the 2-norm line with {pulls[1]}."
        )
    return Scene(figures, readouts, remark)


def _fit(x: Floats, y: Floats, epsilon: float, C: float, slack: int, signless: bool) -> tuple[float, float, float]:
    """The slope, the intercept and the outlier's β."""
    if signless:
        slope, intercept, slacks = line_without_signs(x, y, epsilon, C, slack)
        # A constraint's multiplier is the derivative of its slack's price, and β is the upper less the lower.
        upper, lower = slack * C * slacks[:, OUTLIER] ** (slack - 1)
        return slope, intercept, upper - lower
    (slope,), solution = linear_svr(x, y, epsilon, C, slack)
    return slope, solution.function.offset, solution.beta[OUTLIER]


LESSON = Lesson(
    "slack_norms",
    "Two slack norms",
    (
        Slider(f"y{OUTLIER}", "Outlier", "The height of the ringed point", 5, *Y_SPAN),
        epsilon_slider(0.2, 2),
        cost_slider(1),
        SIGNS,
    ),
    scene,
)
