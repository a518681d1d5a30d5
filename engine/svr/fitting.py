"""From samples and a plan to the dual problem, and from its solution to a fit."""

import time
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.problem import DualProblem, Solution
from svr_lab.engine.solvers.solve import solve, warm_up
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.wording import number

# A fit whose C or γ differs by more than this factor is a worse start than none.
FURTHEST_START = 4


def fit_plan(samples: Samples, plan: Plan, start: Fit | None = None, progress: Progress | None = None) -> Fit:
    """A certified fit, or a Refusal. `start` is any earlier fit that shares rows with this one."""
    warm_up(len(samples), plan.kernel.name)
    began = time.perf_counter()
    problem = dual_problem(samples, plan)
    guess = None if start is None else _carried_over(start, samples, plan)
    solution = solve(problem, solver=plan.solver, tol=plan.tol, start=guess, progress=progress)

    target = plan.target
    epsilon = plan.epsilon if plan.nu is None else float(solution.epsilon[0]) * target.step
    plan = replace(plan, kernel=problem.kernel, epsilon=epsilon)
    return Fit(
        samples,
        Model(samples.inputs, samples.target, plan, solution.function),
        solution.beta,
        target.backward(solution.fitted),
        target.backward(solution.fitted - solution.epsilon),
        target.backward(solution.fitted + solution.epsilon),
        np.abs(solution.beta) >= problem.bound if plan.slack == 1 else solution.beta != 0,
        solution.primal,
        solution.dual,
        solution.solver,
        solution.violation,
        time.perf_counter() - began,
        _notes(samples, plan, solution),
    )


def dual_problem(samples: Samples, plan: Plan) -> DualProblem:
    """A row that is noisier by some ratio gets a tube wider by it, and C divided by it (2-norm: by its square)."""
    x = encode(samples.inputs, samples.x, plan.inputs)
    ratio = plan.noise.ratio(x) if samples.errors is None else samples.errors / np.median(samples.errors)
    cost = plan.C / ratio**plan.slack
    if samples.weights is not None:
        cost *= samples.weights
    zeros = np.zeros(len(x))
    return DualProblem(
        plan.kernel.spanning(x),
        x,
        plan.target.forward(samples.y),
        epsilon=plan.epsilon / plan.target.step * ratio if plan.nu is None else zeros,
        bound=cost if plan.slack == 1 else np.full(len(x), np.inf),
        diagonal=zeros if plan.slack == 1 else 1 / (2 * cost),
        budget=None if plan.nu is None else plan.nu * float(cost.sum()),
    )


def _carried_over(start: Fit, samples: Samples, plan: Plan) -> Floats | None:
    """The earlier β of each row, scaled so that rows at their bound stay there. New rows start at 0."""
    earlier = start.model.plan
    ratios = (plan.C / earlier.C, plan.kernel.gamma / earlier.kernel.gamma)
    near = all(1 / FURTHEST_START <= ratio <= FURTHEST_START for ratio in ratios)
    if earlier.slack != plan.slack or earlier.kernel.name != plan.kernel.name or not near:
        return None
    beta = start.beta * (plan.C / earlier.C)
    if np.array_equal(start.samples.rows, samples.rows):
        return beta
    order = np.argsort(start.samples.rows)
    places = order[np.searchsorted(start.samples.rows, samples.rows, sorter=order) % len(order)]
    return np.where(start.samples.rows[places] == samples.rows, beta[places], 0.0)


def _notes(samples: Samples, plan: Plan, solution: Solution) -> tuple[str, ...]:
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
