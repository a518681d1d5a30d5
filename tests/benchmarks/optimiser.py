"""The optimiser on functions whose optimum is known, and its suggestions against random experiments."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.optimising.goal import Goal, Limit
from svr_lab.engine.optimising.optimum import optimise
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.result import Result

HARTMANN_SHARPNESS = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
HARTMANN_PEAKS = 1e-4 * np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]])
FIRST_RUNS, BATCH, MOST_RUNS = 10, 3, 61


def branin(x: Floats) -> Floats:
    a, b = 15 * x[:, 0] - 5, 15 * x[:, 1]
    return -((b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10)


def hartmann(x: Floats) -> Floats:
    return np.exp(-(HARTMANN_SHARPNESS * (x[:, None] - HARTMANN_PEAKS) ** 2).sum(axis=2)) @ [1, 1.2, 3, 3.2]


def dome(x: Floats) -> Floats:
    return -np.square(x - 0.6).sum(axis=1)


@dataclass(frozen=True)
class Problem:
    """On the unit cube, with its published or derived maximum."""

    function: Callable[[Floats], Floats]
    inputs: int
    highest: float
    noise: float
    conditions: tuple[str, ...] = ()

    def measured(self, x: Floats, rng: np.random.Generator) -> Floats:
        return self.function(x) + rng.normal(0, self.noise, len(x))

    def goal(self, suggestions: int) -> Goal:
        cube = tuple(Limit(f"x{index + 1}", "0", "1") for index in range(self.inputs))
        return Goal(limits=cube, conditions=self.conditions, suggestions=suggestions)


FREE = {
    "Branin": Problem(branin, 2, -0.397887, 1.0),
    "Hartmann 3": Problem(hartmann, 3, 3.86278, 0.05),
    "dome in 4 inputs": Problem(dome, 4, 0, 0.015),
}
CONSTRAINED = {
    "dome, x1 + x2 ≤ 0.8": Problem(dome, 4, -0.08, 0.015, ("x1 + x2 <= 0.8",)),
    "dome, x1 + x2 + x3 = 1": Problem(dome, 4, -3 * (0.6 - 1 / 3) ** 2, 0.015, ("x1 + x2 + x3 == 1",)),
    "dome, in a disc": Problem(dome, 4, -((0.72**0.5 - 0.5) ** 2), 0.015, ("x1^2 + x2^2 <= 0.25",)),
}


def chosen_rows(x: Floats, y: Floats, goal: Goal) -> Floats:
    return optimise(Result(auto_fit(Samples.of_arrays(x, y), Settings()), Settings()), goal).rows


def regret(problem: Problem, seed: int, rows: int = 200) -> float:
    """How far the true function at the optimum that was found lies below its maximum, in units of the noise."""
    rng = np.random.default_rng(seed)
    x = rng.random((rows, problem.inputs))
    best = chosen_rows(x, problem.measured(x, rng), problem.goal(0))
    return float(problem.highest - problem.function(best)[0]) / problem.noise


def runs_needed(problem: Problem, seed: int, guided: bool, most: int = MOST_RUNS) -> float:
    """Until an experiment is truly within the noise of the maximum. Both kinds start from the same runs."""
    rng = np.random.default_rng(seed)
    x = rng.random((FIRST_RUNS, problem.inputs))
    y = problem.measured(x, rng)
    while not (reached := problem.function(x) >= problem.highest - problem.noise).any() and len(x) < most:
        new = chosen_rows(x, y, problem.goal(BATCH - 1)) if guided else rng.random((most, problem.inputs))
        x, y = np.vstack([x, new]), np.r_[y, problem.measured(new, rng)]
    return float(reached.argmax() + 1) if reached.any() else np.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = range(parser.parse_args().seeds)
    for name, problem in (FREE | CONSTRAINED).items():
        regrets = np.array([regret(problem, seed) for seed in seeds])
        print(f"{name}: median {np.median(regrets):.2f} σ below the maximum, worst {regrets.max():.2f} σ", flush=True)
    for name, problem in FREE.items():
        guided = np.array([runs_needed(problem, seed, True) for seed in seeds])
        by_chance = np.array([runs_needed(problem, seed, False, 100_000) for seed in seeds])
        medians = f"median {np.median(guided):.0f} runs against {np.median(by_chance):.0f} at random"
        tally = f"fewer on {(guided < by_chance).sum()} and more on {(guided > by_chance).sum()} of {len(seeds)} seeds"
        print(f"{name}: {medians}; {tally}", flush=True)


if __name__ == "__main__":
    main()
