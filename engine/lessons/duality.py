"""The dual problem: each point's β, the curve as a sum of kernels, and the gap that cvxopt closes."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.figures.figure import Axis, Band, Figure, Line, Points, Rule
from svr_lab.engine.kernels import named
from svr_lab.engine.lessons.common import cost_slider, draggable, epsilon_slider, mark, settled, strokes
from svr_lab.engine.lessons.lesson import Lesson, Menu, Scene, Slider, State
from svr_lab.engine.lessons.small_fits import dual_problem
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.problem import DualProblem
from svr_lab.engine.wording import count

X_SPAN, Y_SPAN = (-3.2, 3.2), (-2.2, 2.2)
SCATTER = np.array([0.1, -0.1, 0.2, 0.0, -0.7, 0.1, -0.15, 0.05, 0.2, -0.1, 0.0, 0.8, -0.1, 0.15, -0.2, 0.05])
X = np.linspace(-3, 3, len(SCATTER))
GRID = np.linspace(*X_SPAN, 201)
KERNELS: dict[str, str] = {"RBF": "rbf", "Laplacian": "laplacian", "Linear": "linear"}
SMALLEST_GAP = 1e-14  # rounding hides anything below it


@dataclass(frozen=True, eq=False)
class Iterate:
    """One of cvxopt's guesses, with the b that suits it best."""

    beta: Floats
    offset: float
    primal: float
    dual: float

    @staticmethod
    def of(problem: DualProblem, gram: Floats, beta: Floats) -> "Iterate":
        residuals, epsilon, half_norm = problem.y - gram @ beta, problem.epsilon, beta @ gram @ beta / 2
        offset = float(np.median([residuals - epsilon, residuals + epsilon]))  # the median has the least slack
        primal = half_norm + problem.bound @ np.maximum(np.abs(residuals - offset) - epsilon, 0)
        dual = problem.y @ beta - epsilon @ np.abs(beta) - half_norm
        return Iterate(beta, offset, float(primal), float(dual))


def iterated(state: State) -> tuple[DualProblem, list[Iterate]]:
    """The problem, and cvxopt's iterations on it. Those that it begins with outside the bounds on β are left out."""
    from svr_lab.engine.solvers.qp import solve_qp

    x, y = state.placed(X, np.sin(1.5 * X) + SCATTER)
    kernel = named(list(KERNELS.values())[int(state["kernel"])], gamma=state["gamma"])
    problem = dual_problem(kernel, x, y, state["epsilon"], state["C"])
    gram, guesses = kernel.matrix(problem.x, problem.x), list[Floats]()
    guesses.append(solve_qp(problem, gram, Progress(), guesses.append))
    allowed = [beta for beta in guesses if np.abs(beta).max() <= state["C"] * (1 + 1e-9)]
    return problem, [Iterate.of(problem, gram, beta) for beta in allowed]


def scene(state: State) -> Scene:
    problem, iterates = iterated(state)
    taken = min(int(state["stop"]), len(iterates))
    shown, C = iterates[taken - 1], state["C"]
    support = int(np.count_nonzero(shown.beta))
    readouts = {
        "support vectors": support,
        "with |β| = C": int(np.sum(np.abs(shown.beta) == C)),
        "b": shown.offset,
        "primal": shown.primal,
        "dual": shown.dual,
        "gap": shown.primal - shown.dual,
    }
    if taken < len(iterates):
        remark = f"Stopped after {taken} of {len(iterates)} iterations. The optimum lies between dual and primal."
    else:
        remark = f"The curve is b plus {count(support, 'kernel')}. Points with β = 0 add nothing to it."
    figures = (_sum_figure(problem, shown), _beta_figure(problem.x[:, 0], shown.beta, C), _gap_figure(iterates, taken))
    return Scene(figures, {name: settled(value) for name, value in readouts.items()}, remark)


def _sum_figure(problem: DualProblem, shown: Iterate) -> Figure:
    x, y, epsilon, support = problem.x[:, 0], problem.y, problem.epsilon[0], shown.beta != 0
    terms = (shown.beta[:, None] * problem.kernel.matrix(problem.x, GRID[:, None]))[support]
    apart = np.column_stack([terms, np.full(len(terms), np.nan)]).ravel()
    curve = terms.sum(axis=0) + shown.offset
    layers = (
        Band(GRID, curve - epsilon, curve + epsilon, tone="blue"),
        Line(np.tile(np.append(GRID, np.nan), len(terms)), apart, width=1, tone="orange", label="βᵢ k(xᵢ, x)"),
        Line(GRID, curve, tone="blue", label="their sum + b"),
        Points(x[support], y[support], size=17, hollow=True, tone="orange", label="β ≠ 0"),
        draggable(x, y),
    )
    return Figure(Axis("x", limits=X_SPAN), Axis("y", limits=Y_SPAN), layers, "Drag any point")


def _beta_figure(x: Floats, beta: Floats, C: float) -> Figure:
    layers = (
        Rule(C, vertical=False, tone="muted"),
        Rule(-C, vertical=False, tone="muted"),
        strokes(x, np.zeros(len(x)), beta, tone="orange"),
        Points(x, beta, size=6),
    )
    return Figure(Axis("x", limits=X_SPAN), Axis("β", limits=(-1.15 * C, 1.15 * C)), layers, "Each β, between −C and C")


def _gap_figure(iterates: list[Iterate], taken: int) -> Figure:
    steps = np.arange(1.0, len(iterates) + 1)
    gaps = np.array([max(each.primal - each.dual, SMALLEST_GAP) for each in iterates])
    layers = (
        Line(steps, gaps, tone="green"),
        Points(steps, gaps, size=6, tone="green"),
        mark((taken, gaps[taken - 1]), "", "green", ring=True),
    )
    return Figure(Axis("cvxopt's iteration"), Axis("primal − dual", log=True), layers, "The duality gap closes")


LESSON = Lesson(
    "duality",
    "Duality and kernels",
    (
        epsilon_slider(0.25, 2),
        cost_slider(1),
        Slider(
            "gamma", "γ", "A larger γ makes each kernel narrower; the linear kernel has none", 1, 0.05, 50, log=True
        ),
        Menu("kernel", "Kernel", "The function that each support vector adds", tuple(KERNELS)),
        Slider(
            "stop", "Stop at", "The iteration at which cvxopt is stopped, if it lasts so long", 25, 1, 25, whole=True
        ),
    ),
    scene,
)
