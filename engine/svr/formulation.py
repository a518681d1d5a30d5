"""From samples and a plan to the dual problem."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.kernels.category import Category
from svr_lab.engine.solvers.problem import DualProblem, Rises
from svr_lab.engine.svr.loss import matching_ridge
from svr_lab.engine.svr.monotone import rises_of
from svr_lab.engine.svr.plan import Plan

# The share of its cost that a row keeps when it is set aside.
SET_ASIDE = 1e-9
# In ranges of the middle targets. From further away a row pulls no harder, and would only cost the others their digits.
FURTHEST_TARGET = 1e6
# The runs' own term takes a kernel's low rank away, so on more rows than this their error only lowers the weights.
MOST_ROWS_WITH_RUN_TERM = 20_000


def dual_problem(samples: Samples, plan: Plan) -> DualProblem:
    """A row that is noisier by some ratio gets a tube wider by it, and C divided by it (2-norm: by its square).

    Where runs have errors of their own, each row's run is a further column, with a term that no prediction uses.
    """
    x = plan.scaled(samples.x)
    kernel, rises = plan.kernel.spanning(x), rises_of(samples, plan, x)
    ratio = plan.noise.ratio(x) if samples.errors is None else samples.errors / np.median(samples.errors)
    if samples.noise_ratios is not None:
        ratio = ratio * samples.noise_ratios
    cost = plan.C / ratio**plan.slack
    if samples.weights is not None:
        cost *= samples.weights
    if plan.set_aside:
        cost[np.isin(samples.rows, plan.set_aside)] *= SET_ASIDE
    if plan.noise.between and (specimens := with_specimens(samples).specimens):
        shared, own = plan.noise.between / plan.noise.sigma, plan.noise.within / plan.noise.sigma
        if specimens.share_inputs or len(samples) > MOST_ROWS_WITH_RUN_TERM:
            # However often it is read, a specimen's mean is no better known than its own error allows.
            cost /= own**2 + shared**2 * specimens.sizes[specimens.labels]
        else:
            runs = Category(columns=(x.shape[1],), amplitude=matching_ridge(plan) * shared**2)
            kernel, x = kernel.confined(x.shape[1]) + runs, np.column_stack([x, specimens.labels])
            rises = rises and _in_no_run(rises)
    zeros = np.zeros(len(x))
    return DualProblem(
        kernel,
        x,
        within_reach(plan.target.forward(samples.y)),
        epsilon=plan.epsilon / plan.target.step * ratio if plan.nu is None else zeros,
        bound=cost if plan.slack == 1 else np.full(len(x), np.inf),
        diagonal=zeros if plan.slack == 1 else 1 / (2 * cost),
        budget=None if plan.nu is None else plan.nu * float(cost.sum()),
        censoring=samples.censoring,
        rises=rises,
    )


def within_reach(y: Floats) -> Floats:
    """The targets, with absurd ones such as an instrument's overload code brought nearer."""
    some = np.sort(y[:: len(y) // 1000 + 1])
    low, high = some[len(some) // 10], some[-1 - len(some) // 10]
    reach = FURTHEST_TARGET * (high - low)
    return np.clip(y, low - reach, high + reach) if reach else y


def _in_no_run(rises: Rises) -> Rises:
    starts, ends = (np.pad(points, ((0, 0), (0, 1)), constant_values=-1) for points in (rises.starts, rises.ends))
    return replace(rises, starts=starts, ends=ends)
