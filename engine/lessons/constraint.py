"""The penalised and the constrained form of one problem, each solved without help from the other."""

from itertools import product

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.figures.figure import Axis, Band, Figure, Line
from svr_lab.engine.lessons.common import draggable, level_curves, mark, settled
from svr_lab.engine.lessons.least_squares import LeastSquares
from svr_lab.engine.lessons.lesson import Lesson, Menu, Scene, Slider, State
from svr_lab.engine.lessons.small_fits import cone_program

SPAN = (-3.0, 3.0)
CORRELATION = 0.5
MAX_PENALTY = 10
PENALTIES = MAX_PENALTY * np.linspace(0, 1, 61) ** 2
DIAMOND_SIDES = np.array(list(product((-1.0, 1.0), repeat=2)))


def size(w: Floats, power: int) -> float:
    """Ω(w): the squared length for power 2, and the sum of magnitudes for power 1."""
    return float(np.sum(np.abs(w) ** power))


def penalised(problem: LeastSquares, penalty: float, power: int) -> Floats:
    """The minimum of the error plus λ Ω(w)."""
    if power == 2:
        return problem.closed_form(penalty)
    # Once the weights' signs are fixed the problem is quadratic, and two weights have few patterns of signs.
    candidates = np.zeros((9, 2))
    for w, signs in zip(candidates, np.array(list(product((-1, 0, 1), repeat=2))), strict=True):
        free = signs != 0
        w[free] = np.linalg.solve(problem.gram[np.ix_(free, free)], (problem.moments - penalty * signs / 2)[free])
    return candidates[np.argmin(problem.error(candidates) + penalty * np.abs(candidates).sum(axis=1))]


def constrained(problem: LeastSquares, budget: float, power: int) -> tuple[Floats, float]:
    """The minimum of the error where Ω(w) ≤ θ, and that constraint's Lagrange multiplier."""
    if size(problem.closed_form(), power) <= budget:
        return problem.closed_form(), 0.0
    if budget == 0:
        return np.zeros(2), np.inf if power == 2 else 2 * float(np.abs(problem.moments).max())
    P, q = 2 * problem.gram, -2 * problem.moments
    if power == 1:
        w, multipliers = cone_program(P, q, DIAMOND_SIDES, np.full(4, float(budget)))
        return w, float(multipliers.sum())
    radius = np.sqrt(budget)
    w, multipliers = cone_program(P, q, -np.eye(3, 2, -1), np.array([radius, 0, 0]), cone=True)
    return w, float(multipliers[0] / (2 * radius))  # the cone bounds ‖w‖, and θ its square


def scene(state: State) -> Scene:
    x, y = state.placed(np.array([2.0]), np.array([1.0]))
    problem = LeastSquares.around(np.concatenate([x, y]), CORRELATION)
    power = 2 - int(state["shape"])
    if state.last == "theta":
        budget = state["theta"]
        bounded, penalty = constrained(problem, budget, power)
        charged = penalised(problem, penalty, power)
        linked = {"lambda": settled(penalty)}
    else:
        penalty = state["lambda"]
        charged = penalised(problem, penalty, power)
        budget = size(charged, power)
        bounded, _ = constrained(problem, budget, power)
        linked = {"theta": settled(budget)}
    readouts = {"λ": penalty, "θ": budget}
    for form, w in (("penalised", charged), ("constrained", bounded)):
        readouts |= {f"{form} w₁": w[0], f"{form} w₂": w[1]}
    if penalty == 0:
        remark = "The least-squares point is within the budget, so the constraint is idle and λ is 0."
    elif (charged == 0).any():
        remark = "A weight that the penalty sets to exactly 0 drops its feature from the model."
    else:
        remark = "Both forms end at the one point where a level curve touches the allowed region."

    path = np.array([penalised(problem, each, power) for each in PENALTIES])
    link = (
        Line(PENALTIES, np.array([size(w, power) for w in path]), tone="purple", label="θ = Ω(w) at each λ"),
        mark((penalty, budget), "now", "blue"),
    )
    figures = (
        _weights_figure(problem, budget, power, charged, bounded, path),
        Figure(Axis("penalty λ"), Axis("budget θ"), link, "Each λ has its θ"),
    )
    return Scene(figures, {name: round(value, 4) + 0.0 for name, value in readouts.items()}, remark, linked)


def _weights_figure(
    problem: LeastSquares, budget: float, power: int, charged: Floats, bounded: Floats, path: Floats
) -> Figure:
    across = budget ** (1 / power) * np.cos(np.linspace(np.pi, 0, 101))
    edge = np.maximum(budget - np.abs(across) ** power, 0) ** (1 / power)
    layers = (
        *level_curves(problem.error, SPAN, np.arange(0.5, 7, 0.75) ** 2),
        Band(across, -edge, edge, tone="blue", label="Ω(w) ≤ θ"),
        Line(np.concatenate([across, across[::-1]]), np.concatenate([edge, -edge]), width=1, tone="blue"),
        *level_curves(problem.error, SPAN, [float(problem.error(bounded))], "orange", 2),
        Line(path[:, 0], path[:, 1], "dotted", tone="purple"),
        mark(bounded, "constrained", "blue", ring=True),
        mark(charged, "penalised", "red", "diamond"),
        draggable(*problem.closed_form()[:, None]),
    )
    return Figure(Axis("w₁", limits=SPAN), Axis("w₂", limits=SPAN), layers, "Drag the least-squares point", True)


LESSON = Lesson(
    "constraint",
    "Penalty or constraint",
    (
        Slider("lambda", "λ", "The price of Ω(w) in the penalised form; θ follows", 1, 0, MAX_PENALTY),
        Slider("theta", "θ", "The most Ω(w) that the constrained form allows; λ follows", 2, 0.1, 10),
        Menu("shape", "Ω(w)", "How the weights' size is measured", ("w₁² + w₂² (ridge)", "|w₁| + |w₂| (lasso)")),
    ),
    scene,
)
