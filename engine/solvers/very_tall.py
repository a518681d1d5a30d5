"""A table with too many rows for each to be a centre, unless its kernel has low rank."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.low_rank import find_factor
from svr_lab.engine.solvers.problem import DualProblem, Solution
from svr_lab.engine.solvers.reduced import solve_reduced
from svr_lab.engine.solvers.solve import DEFAULT_TOLERANCE, solve

# The centres grow as the root of the rows, while their kernel values cost no more than this for a row.
CENTRES_TO_THE_ROOT, ROW_NANOSECONDS, FEWEST_CENTRES = 1.5, 3500, 60
# The pilot is an exact fit to this share of the sample. If so much of it in a blend helps, the whole sample would win.
PILOT_SHARE, BLEND = 0.25, 0.1
# By how many standard errors a blend's gain, and the runs in a curve's residuals, must pass chance.
SURE_GAIN, SURE_RUNS = 2.0, 4.0
# Neighbours' residuals are clipped at so many times their median size before they are averaged.
CLIP = 3.0


def solve_very_tall(
    problem: DualProblem, exact_rows: int, along: Floats | None, tol: float | None, progress: Progress
) -> Solution:
    """On a reduced set of centres. Where those are too few for the function's detail, they correct an exact fit of so
    many rows. `along` is the only input of a curve."""
    chosen = np.random.default_rng(0).permutation(len(problem.y))[:exact_rows]
    sample, limit = problem.take(chosen), tol or DEFAULT_TOLERANCE * problem.spread
    gram = Gram(problem.kernel, sample.x)
    if find_factor(gram, progress):
        return solve(problem, tol=tol, progress=progress)
    affordable = min(CENTRES_TO_THE_ROOT * math.sqrt(len(problem.y)), ROW_NANOSECONDS / gram.nanoseconds)
    centres = max(int(affordable), FEWEST_CENTRES)
    seen, unseen = np.split(chosen, [int(PILOT_SHARE * len(chosen))])
    pilot = solve(problem.take(seen), progress=progress.part(0, 0.05)).function
    reduced = solve_reduced(problem, centres, limit, progress.part(0.05, 0.55), pilot)
    if along is not None and problem.censoring is None:
        order = np.argsort(along)
        if not _runs_together((problem.y - reduced.fitted)[order]):
            return reduced
        sample = _pooled(problem, reduced.fitted, order, len(order) // exact_rows + 1)
    elif not _lacks_detail(reduced.fitted[unseen], problem.take(unseen), pilot, progress):
        return reduced
    first = solve(sample, tol=tol, progress=progress.part(0.55, 0.7))
    values = first.function(problem.x, progress.part(0.7, 0.9))
    rest = solve_reduced(replace(problem, y=problem.y - values), centres // 3, limit, progress.part(0.9, 1))
    function, solver = _sum(first.function, rest.function), f"{first.solver} + {rest.solver}"
    return replace(rest, function=function, fitted=rest.fitted + values, solver=solver)


def _lacks_detail(fitted: Floats, judged: DualProblem, pilot: Expansion, progress: Progress) -> bool:
    """Whether the pilot knows much that the reduced fit doesn't, by rows that it has not seen."""
    gains = judged.losses(fitted) - judged.losses(fitted + BLEND * (pilot(judged.x, progress) - fitted))
    return bool(gains.mean() > SURE_GAIN * gains.std() / math.sqrt(len(gains)))


def _runs_together(residuals: Floats) -> bool:
    """Whether neighbours lie on the same side more often than by chance."""
    sides = np.sign(residuals - np.median(residuals))
    return bool(sides[1:] @ sides[:-1] > SURE_RUNS * math.sqrt(len(sides)))


def _pooled(problem: DualProblem, fitted: Floats, order: Ints, size: int) -> DualProblem:
    """One row for each run of so many neighbours, which has their mean residual and the pull of them all."""
    runs = order[: len(order) // size * size].reshape(-1, size)
    pulls = problem.shares[runs]
    runs, pulls = runs[pulling := pulls.any(axis=1)], pulls[pulling]
    residuals = (problem.y - fitted)[runs]
    if not problem.diagonal.any():
        middle = np.median(residuals, axis=1, keepdims=True)
        reach = CLIP * np.median(np.abs(residuals - middle), axis=1, keepdims=True)
        residuals = np.clip(residuals, middle - reach, middle + reach)
    pooled, root = problem.take(rows := runs[:, size // 2]), math.sqrt(size)
    y = fitted[rows] + np.average(residuals, axis=1, weights=pulls)
    return replace(
        pooled, y=y, epsilon=pooled.epsilon / root, bound=pooled.bound * root, diagonal=pooled.diagonal / size
    )


def _sum(first: Expansion, second: Expansion) -> Expansion:
    centres, coefficients = np.vstack([first.centres, second.centres]), np.r_[first.coefficients, second.coefficients]
    return Expansion(first.kernel, centres, coefficients, first.offset + second.offset)
