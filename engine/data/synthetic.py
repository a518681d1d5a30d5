"""Generated data: a known function, even random inputs, and noise."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.dataset import MAX_ROWS, Dataset
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.noise import noise_model

MAX_OUTLIER_SHARE = 0.5
MAX_SIGMA = 1e50


@dataclass(frozen=True)
class TrueFunction:
    """A function of rows of `inputs` values, each of which lies within `span`."""

    label: str
    evaluate: Callable[[Floats], Floats]
    inputs: int = 1
    span: tuple[float, float] = (-1.0, 1.0)

    def __call__(self, x: Floats) -> Floats:
        return self.evaluate(x)

    def draw_inputs(self, rng: np.random.Generator, rows: int) -> Floats:
        return rng.uniform(*self.span, (rows, self.inputs))


def _friedman(x: Floats) -> Floats:
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]


_FUNCTIONS = {
    "sinc": TrueFunction("Sinc (the paper's)", lambda x: 0.9 * np.sinc(10 * x[:, 0] / np.pi)),
    "line": TrueFunction("Line", lambda x: 0.8 * x[:, 0] + 0.2),
    "sine": TrueFunction("Sine", lambda x: np.sin(2 * np.pi * x[:, 0])),
    "step": TrueFunction("Step", lambda x: (x[:, 0] >= 0).astype(float)),
    "chirp": TrueFunction("Chirp", lambda x: np.sin(2 * np.pi * (x[:, 0] + 1) ** 2)),
    "friedman": TrueFunction("Friedman (10 inputs)", _friedman, inputs=10, span=(0.0, 1.0)),
}
FUNCTION_LABELS = {name: function.label for name, function in _FUNCTIONS.items()} | {"formula": "Own formula"}
FUNCTION_NAMES = tuple(FUNCTION_LABELS)


def true_function(recipe: Recipe) -> TrueFunction:
    if recipe.function not in FUNCTION_NAMES:
        raise Refusal(f"There is no function named “{recipe.function}”; choose from {', '.join(FUNCTION_NAMES)}.")
    return _typed_function(recipe.formula) if recipe.function == "formula" else _FUNCTIONS[recipe.function]


def generate(recipe: Recipe) -> Dataset:
    x, y = draw(recipe)
    columns = dict(zip(_input_names(x.shape[1]), np.ascontiguousarray(x.T), strict=True))
    table = Table.of_numbers(columns | {"y": y}, name=recipe.function)
    return Dataset(table, Roles("y", tuple(columns)), recipe=recipe)


def draw(recipe: Recipe, trial: tuple[int, ...] = ()) -> tuple[Floats, Floats]:
    """Inputs and noisy targets. Each `trial` is an independent draw from the same seed."""
    check_recipe(recipe)
    function = true_function(recipe)
    # With a stream each, changing the noise or the outliers leaves the rest of the data where it was.
    for_inputs, for_noise, for_outliers = map(
        np.random.default_rng, np.random.SeedSequence(recipe.seed, spawn_key=trial).spawn(3)
    )
    x = function.draw_inputs(for_inputs, recipe.rows)
    clean = defined_values(function, x)
    y = clean + recipe.sigma * noise_model(recipe.noise).sample(for_noise, recipe.rows)
    if outliers := round(recipe.outliers * recipe.rows):
        rows = for_outliers.permutation(recipe.rows)[:outliers]
        jumps = for_outliers.uniform(-1, 1, outliers)
        y[rows] += (np.sign(jumps) + jumps) * max(5 * recipe.sigma, 2 * float(clean.std()))
    return x, y


def defined_values(function: TrueFunction, x: Floats) -> Floats:
    values = function(x)
    if (undefined := ~(np.abs(values) <= MAX_SIGMA)).any():
        place = ", ".join(f"{value:.3g}" for value in x[undefined.argmax()])
        raise Refusal(f"The formula is undefined or too large at x = {place}, and x runs from −1 to 1.")
    return values


def check_recipe(recipe: Recipe) -> None:
    if not 2 <= recipe.rows <= MAX_ROWS:
        raise Refusal(f"The number of rows must be from 2 to {MAX_ROWS:,}, not {recipe.rows:,}.")
    if not (math.isfinite(recipe.sigma) and 0 <= recipe.sigma <= MAX_SIGMA):
        raise Refusal(f"σ must be a number from 0 to {MAX_SIGMA:g}, not {recipe.sigma:g}.")
    if not 0 <= recipe.outliers <= MAX_OUTLIER_SHARE:
        raise Refusal(f"The share of outliers must be from 0 to {MAX_OUTLIER_SHARE:g}, not {recipe.outliers:g}.")
    if recipe.seed < 0:
        raise Refusal(f"The seed must be at least 0, not {recipe.seed}.")


def _input_names(inputs: int) -> list[str]:
    return ["x"] if inputs == 1 else [f"x{index + 1}" for index in range(inputs)]


def _typed_function(text: str) -> TrueFunction:
    """A formula in x, or in x1 to x9 for several inputs."""
    from svr_lab.engine.theory.formula import Formula

    formula = Formula(text)
    inputs = max((int(name[1]) for name in formula.variables if re.fullmatch("x[1-9]", name)), default=1)

    def evaluate(x: Floats) -> Floats:
        return formula(x=x[:, 0], **{f"x{index + 1}": x[:, index] for index in range(inputs)})

    return TrueFunction(text, evaluate, inputs)
