"""Differential evolution over a region, with Deb's rule: an allowed row beats any other, and then the cost decides.

Its steps are differences between rows, so they run along the data, however thin a sheet correlated inputs make.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.optimising.region import Region
from svr_lab.engine.progress import Progress

Cost = Callable[[Floats], Floats]

FIRST_DRAW, POPULATION, GENERATIONS = 1_000, 120, 250
LEADING_SHARE, MUTATION = 0.2, 0.1
# On the scaled target. The search is over when the better half of the rows agree to this.
AGREEMENT = 1e-7


@dataclass(frozen=True, eq=False)
class Evolved:
    """`seen` are allowed rows from all stages of the search. If there are none, `best` is the nearest miss."""

    best: Floats
    seen: Floats


def evolve(region: Region, cost: Cost, rng: np.random.Generator, progress: Progress) -> Evolved:
    rows = region.drawn(FIRST_DRAW, rng)
    violations, costs = region.violation(rows), cost(rows)
    seen, order = [rows[violations == 0]], np.lexsort((costs, violations))
    order = order[np.sort(np.unique(rows[order], axis=0, return_index=True)[1])]
    # The best half finds the optimum, and a random half keeps the search from settling on the first hill.
    rest = order[POPULATION // 2 : max(np.count_nonzero(violations[order] == 0), POPULATION)]
    kept = np.resize(np.r_[order[: POPULATION // 2], rng.permutation(rest)], POPULATION)
    rows, violations, costs = rows[kept], violations[kept], costs[kept]
    for generation in range(GENERATIONS):
        progress.report(generation / GENERATIONS, "Optimising")
        order = np.lexsort((costs, violations))
        better = order[: POPULATION // 2]
        if generation > GENERATIONS // 10 and not violations[better].any() and np.ptp(costs[better]) < AGREEMENT:
            break
        trials = region.repaired(_trials(region, rows, order, rng))
        missed, paid = region.violation(trials), cost(trials)
        wins = (missed < violations) | ((missed == violations) & (paid <= costs))
        rows[wins], violations[wins], costs[wins] = trials[wins], missed[wins], paid[wins]
        seen.append(trials[missed == 0][: max(POPULATION >> generation // 8, 2)])
    return Evolved(rows[np.lexsort((costs, violations))[0]], np.vstack(seen))


def _trials(region: Region, rows: Floats, order: Ints, rng: np.random.Generator) -> Floats:
    """Each row steps towards a leader and along a random difference: half of them in all inputs, half in only some."""
    size = len(rows)
    leaders = rows[rng.choice(order[: int(LEADING_SHARE * size)], size)]
    one, other = rows[rng.permutation(size)], rows[rng.permutation(size)]
    stepped = rows + rng.uniform(0.3, 1, (size, 1)) * (leaders - rows + one - other)
    crossing = np.where(rng.random((size, 1)) < 0.5, 1.0, rng.uniform(0.1, 0.9, (size, 1)))
    trials = np.where(region.graded & (rng.random(rows.shape) < crossing), stepped, rows)

    # A fresh value now and then revives an input on which all the rows have come to agree.
    fresh = np.flatnonzero(rng.random(size) < MUTATION)
    inputs = rng.integers(rows.shape[1], size=len(fresh))
    values = rng.uniform(region.low[inputs], region.high[inputs])
    trials[fresh, inputs] = np.where(region.graded[inputs], values, trials[fresh, inputs])
    for index, levels in region.levels.items():
        chance = rng.random(size)
        inherited = np.where(chance < 0.4, leaders[:, index], rows[:, index])
        trials[:, index] = np.where(chance < MUTATION, rng.choice(levels, size), inherited)
    for together in filter(None, (region.channels, list(region.levels))):  # these come whole from a fitted row
        fresh = np.flatnonzero(rng.random(size) < MUTATION)
        measured = region.domain.rows[rng.integers(len(region.domain.rows), size=len(fresh))]
        trials[fresh[:, None], together] = measured[:, together]
    return trials
