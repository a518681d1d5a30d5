"""Why folds that split a specimen's replicates flatter a fit."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, root_mean_square
from svr_lab.engine.figures.figure import Axis, Dash, Figure, Layer, Line, Points, Rule
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.lessons.common import mark
from svr_lab.engine.lessons.lesson import Lesson, Scene, Slider, State
from svr_lab.engine.lessons.small_fits import dual_problem
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.solve import solve
from svr_lab.engine.wording import number

X_SPAN, Y_SPAN = (-3.2, 3.2), (-3.0, 3.0)
SPECIMENS, MOST_READINGS, FOLDS = 30, 5, 10
GRID = np.linspace(-3, 3, 401)
GAMMAS = np.array([0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300])
EPSILON, C = 0.02, 2.0
LOOKS: dict[str, tuple[Tone, Dash]] = {
    "folds by row": ("orange", "solid"),
    "folds by specimen": ("blue", "solid"),
    "true error": ("green", "dashed"),
}


@dataclass(frozen=True)
class Experiment:
    """Specimens at `x` whose own values are `centres`, each read `readings` times with noise of size `within`."""

    x: tuple[float, ...]
    centres: tuple[float, ...]
    readings: int
    between: float
    within: float
    draw: int

    @staticmethod
    def of(state: State) -> "Experiment":
        draw = int(state["draw"])
        # At random places, a specimen that is held out lies as far from the others as a new one would.
        x = np.random.default_rng([draw, 1]).uniform(GRID[0], GRID[-1], SPECIMENS)
        x, centres = state.placed(x, np.sin(x) + state["between"] * _chance(draw)[:, 0])
        return Experiment(tuple(x), tuple(centres), int(state["readings"]), state["between"], state["within"], draw)

    def rows(self) -> tuple[Floats, Floats]:
        y = np.array(self.centres)[:, None] + self.within * _chance(self.draw)[:, 1 : self.readings + 1]
        return np.repeat(self.x, self.readings), y.ravel()


def _chance(draw: int) -> Floats:
    return np.random.default_rng([draw, 2]).normal(size=(SPECIMENS, 1 + MOST_READINGS))


def fitted(x: Floats, y: Floats, gamma: float) -> Expansion:
    return solve(dual_problem(RBF(gamma=gamma), x, y, EPSILON, C, slack=2)).function


def validated(x: Floats, y: Floats, gamma: float, folds: Ints) -> float:
    predicted = np.empty(len(y))
    for held in (folds == fold for fold in range(FOLDS)):
        predicted[held] = fitted(x[~held], y[~held], gamma)(x[held, None])
    return root_mean_square(y - predicted)


# The sweep along γ stays the same while only γ moves.
@lru_cache(maxsize=64)
def errors(experiment: Experiment, gamma: float) -> tuple[float, float, float]:
    """In the order of `LOOKS`. The true one is the expected error for a reading of a new specimen."""
    x, y = experiment.rows()
    rows = np.arange(len(y))
    by_row, by_specimen = (validated(x, y, gamma, unit % FOLDS) for unit in (rows, rows // experiment.readings))
    miss = root_mean_square(fitted(x, y, gamma)(GRID[:, None]) - np.sin(GRID))
    return by_row, by_specimen, float(np.linalg.norm([miss, experiment.between, experiment.within]))


def scene(state: State) -> Scene:
    experiment, gamma = Experiment.of(state), state["gamma"]
    x, y = experiment.rows()
    layers = (
        Line(GRID, np.sin(GRID), "dotted", tone="muted", label="truth"),
        Line(GRID, fitted(x, y, gamma)(GRID[:, None]), tone="purple", label="SVR"),
        Points(x, y, size=5, label="reading"),
        Points(
            np.array(experiment.x), np.array(experiment.centres), "circle", 14, True, handle="points", label="specimen"
        ),
    )
    now, sweep = errors(experiment, gamma), np.array([errors(experiment, each) for each in GAMMAS.tolist()])
    curves: list[Layer] = [Rule(gamma, tone="muted")]
    for (name, (tone, dash)), along, value in zip(LOOKS.items(), sweep.T, now, strict=True):
        curves += [Line(GAMMAS, along, dash, tone=tone, label=name), mark((gamma, value), "", tone)]
    by_row, by_specimen, _ = GAMMAS[sweep.argmin(axis=0)].tolist()
    readouts = dict(zip(LOOKS, now, strict=True)) | {"best γ by row": by_row, "best γ by specimen": by_specimen}
    figures = (
        Figure(Axis("x", limits=X_SPAN), Axis("y", limits=Y_SPAN), layers, "Drag a specimen"),
        Figure(Axis("γ", log=True), Axis("RMS error", limits=(0, 1.1 * sweep.max())), tuple(curves), "Three errors"),
    )
    row_share, specimen_share = (number(100 * each / now[2]) for each in now[:2])
    remark = f"Folds by row report {row_share}% of the true error, and folds by specimen {specimen_share}%."
    return Scene(figures, readouts, remark)


LESSON = Lesson(
    "replicates",
    "Replicates",
    (
        Slider("gamma", "γ", "The kernel's sharpness; a large one can bend to each specimen", 100, 0.03, 300, log=True),
        Slider("readings", "Readings", "How often each specimen is read", 3, 1, MOST_READINGS, whole=True),
        Slider("between", "Between", "The error that a specimen's readings share", 0.4, 0, 1),
        Slider("within", "Within", "Each reading's own error", 0.05, 0.01, 1),
        Slider("draw", "Draw", "Another set of random specimens", 1, 1, 50, whole=True),
    ),
    scene,
)
