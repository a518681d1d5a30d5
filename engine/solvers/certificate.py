"""The check that β is optimal, which no solver is trusted to make for itself.

β is optimal if one offset b puts every row where its βᵢ says: inside the tube for 0, on its edge for a
free value, and beyond it at a bound. The violation is by how much no such b exists, as in LIBSVM.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.solvers.problem import DualProblem

# How far Σβ may be from 0, and Σ|β| from a budget, as a share of Σ|β|.
CONSTRAINT_SLACK = 1e-8


@dataclass(frozen=True, eq=False)
class Certificate:
    offset: float
    epsilon: Floats
    primal: float
    dual: float
    violation: float


def certify(problem: DualProblem, beta: Floats, product: Floats, uncertainty: float = 0.0) -> Certificate:
    """`product` is Kβ, with no entry wrong by more than `uncertainty`."""
    residual = problem.y - product
    target = residual - problem.diagonal * beta
    size = np.abs(beta)
    total = float(size.sum())
    epsilon = problem.epsilon if problem.budget is None else np.full(len(beta), _width(problem, beta, target))
    at_least = np.where(beta < problem.bound, target - np.where(beta < 0, -epsilon, epsilon), -np.inf)
    at_most = np.where(beta > -problem.bound, target + np.where(beta > 0, -epsilon, epsilon), np.inf)
    low, high = float(at_least.max()), float(at_most.min())
    free = (size > 0) & (size < problem.bound)
    offset = float(at_least[free].mean()) if free.any() else (low + high) / 2

    feasible = abs(beta.sum()) <= CONSTRAINT_SLACK * total and (size <= problem.bound).all()
    feasible &= problem.budget is None or total <= problem.budget * (1 + CONSTRAINT_SLACK)
    violation = max(low - high, 0.0) + 2 * uncertainty if feasible and np.isfinite(offset) else np.inf

    slack = np.maximum(np.abs(residual - offset) - epsilon, 0)
    norm = float(beta @ product) / 2
    loss = slack @ (slack / problem.diagonal) / 2 if problem.diagonal.any() else slack @ problem.bound
    primal = norm + loss + (problem.budget or 0.0) * epsilon[0]
    dual = problem.y @ beta - norm - (problem.diagonal * beta) @ beta / 2
    dual -= epsilon @ size if problem.budget is None else 0.0
    return Certificate(offset, epsilon, float(primal), float(dual), violation)


def _width(problem: DualProblem, beta: Floats, residual: Floats) -> float:
    """For ν-SVR, the ε that β implies. It is the budget's multiplier, and so 0 if the budget is not spent."""
    assert problem.budget is not None
    if np.abs(beta).sum() < problem.budget * (1 - CONSTRAINT_SLACK):
        return 0.0

    def edge(share: Floats, height: Floats) -> float:
        return float(height[share < problem.bound].max() + height[share > 0].min(initial=height.max())) / 2

    return max((edge(beta, residual) + edge(-beta, -residual)) / 2, 0.0)
