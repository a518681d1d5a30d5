"""From samples and a plan, through the dual problem, to a fit."""

import time
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.problem import REDUCED, DualProblem, Solution
from svr_lab.engine.solvers.solve import DEFAULT_TOLERANCE, solve, warm_up
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.formulation import dual_problem
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.preparation import UNPREPARED
from svr_lab.engine.wording import number

# A fit whose C or γ differs by more than this factor is a worse start than none.
FURTHEST_START = 4


def fit_plan(samples: Samples, plan: Plan, start: Fit | None = None, progress: Progress | None = None) -> Fit:
    """A certified fit, or a Refusal. `start` is any earlier fit that shares rows with this one."""
    warm_up(len(samples), plan.kernel.dimension(1) < np.inf and not plan.kernel.is_dot_product)
    began = time.perf_counter()
    problem = dual_problem(plan.preparation.samples(samples), replace(plan, preparation=UNPREPARED))
    solution = _solved(problem, samples, plan, start, progress or Progress())

    x, function, fitted = problem.x[:, : len(plan.inputs)], solution.function, solution.fitted
    epsilon = plan.epsilon if plan.nu is None else float(solution.epsilon[0]) * plan.target.step
    plan = replace(plan, kernel=plan.kernel.spanning(x), epsilon=epsilon)
    if x.shape != problem.x.shape:  # a new run's own error can't be known
        function = replace(function, kernel=plan.kernel, centres=function.centres[:, :-1].copy())
        fitted = function(x, progress)
    model = Model(samples.inputs, samples.target, plan, function)
    return Fit(
        samples,
        model,
        solution.beta,
        model.in_units(fitted),
        model.in_units(solution.fitted - solution.epsilon),
        model.in_units(solution.fitted + solution.epsilon),
        np.abs(solution.beta) >= problem.bound if plan.slack == 1 else solution.beta != 0,
        solution.primal,
        solution.dual,
        solution.solver,
        solution.violation,
        time.perf_counter() - began,
        _notes(samples, plan, solution),
    )


def _solved(problem: DualProblem, samples: Samples, plan: Plan, start: Fit | None, progress: Progress) -> Solution:
    tol = plan.tol or _tolerance(problem, plan)
    if plan.exact_rows and len(samples) > plan.exact_rows:
        from svr_lab.engine.solvers.very_tall import solve_very_tall

        along = samples.x[:, 0] if samples.is_curve else None
        return solve_very_tall(problem, plan.exact_rows, along, tol, progress)
    guess = None if start is None else _carried_over(start, samples, plan)
    return solve(problem, solver=plan.solver, tol=tol, start=guess, progress=progress)


def _tolerance(problem: DualProblem, plan: Plan) -> float | None:
    """Where the noise grows with the signal, the usual tolerance could be wider than the weakest readings."""
    if plan.noise.profile is None:
        return None
    quietest = plan.noise.sigma / plan.target.step * float(plan.noise.profile[1].min())
    return min(DEFAULT_TOLERANCE * problem.spread, max(quietest / 10, 1e-6))


def _carried_over(start: Fit, samples: Samples, plan: Plan) -> Floats | None:
    """The earlier β of each row, scaled so that rows at their bound stay there. New rows start at 0."""
    earlier = start.model.plan
    pairs = [
        (plan.C, earlier.C),
        *((a.rate, b.rate) for a, b in zip(plan.kernel.terms, earlier.kernel.terms, strict=False)),
    ]
    near = all(max(pair) <= FURTHEST_START * min(pair) for pair in pairs)
    if earlier.slack != plan.slack or earlier.kernel.name != plan.kernel.name or not near:
        return None
    beta = start.beta * (plan.C / earlier.C)
    if np.array_equal(start.samples.rows, samples.rows):
        return beta
    order = np.argsort(start.samples.rows)
    places = order[np.searchsorted(start.samples.rows, samples.rows, sorter=order) % len(order)]
    return np.where(start.samples.rows[places] == samples.rows, beta[places], 0.0)


def _reduced_note(rows: int, plan: Plan, solution: Solution) -> str:
    how = f"a reduced set of {len(solution.function.centres):,} centres"
    if solution.solver != REDUCED:
        how = f"a reduced set of centres, which corrects an exact fit of up to {plan.exact_rows:,} of them"
    return (
        f"All {rows:,} rows are fitted by {how}. The optimality check is for that problem. A kernel that you choose is "
        "solved exactly, in a time that grows as the square of the rows."
    )


def _notes(samples: Samples, plan: Plan, solution: Solution) -> tuple[str, ...]:
    if solution.solver.endswith(REDUCED):
        return (_reduced_note(len(samples), plan, solution),)
    if solution.beta.any():
        return ()
    spread = float(np.ptp(samples.y))
    if spread == 0:
        return (f"“{samples.target.name}” is the same in every row, so the fit is that constant.",)
    unit = samples.target.unit
    return (
        f"The tube holds all the data, so the fit is a constant: ε = {number(plan.epsilon, unit)}, and the target "
        f"spans only {number(spread, unit)}. Try a smaller ε, such as {number(spread / 20, unit, 1)}, or leave it "
        "on auto.",
    )
