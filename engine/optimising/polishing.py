"""Making a row that the search found plain to read and to run: inputs at their ends or typical, and few digits."""

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.insight.importance import leading_inputs
from svr_lab.engine.insight.value_words import rounded
from svr_lab.engine.optimising.evolution import Cost
from svr_lab.engine.optimising.region import Region
from svr_lab.engine.progress import Progress

# What rounding may cost, on the scaled target.
ROUNDING_COST = 3e-4
# As a share of the noise: an input that does less over its whole range is not worth setting.
NEGLIGIBLE = 0.15
# Before rounding, as shares of the way to the typical row, and of an input's range.
RETREATS, NUDGES = (0, 1e-3, 1e-2, 0.05), (0, 1e-4, -1e-4, 1e-3, -1e-3)
DIGITS = (3, 4)
MOST_SINGLE_TURNS, MOST_JOINT_TURNS = 40, 10


def turns_of(region: Region) -> list[Ints]:
    """The graded inputs one by one. Of very many only the weightiest are, and the rest go in a few groups."""
    graded = np.flatnonzero(region.graded)
    if len(graded) <= MOST_SINGLE_TURNS + MOST_JOINT_TURNS:
        return list(graded[:, None])
    ranked = np.array([index for index in leading_inputs(region.fit) if region.graded[index]])
    return [*ranked[:MOST_SINGLE_TURNS, None], *np.array_split(ranked[MOST_SINGLE_TURNS:], MOST_JOINT_TURNS)]


def settled(region: Region, turns: list[Ints], row: Floats, centre: Floats, cost: Cost, progress: Progress) -> Floats:
    """Each input at an end of its range if that is no worse, and at its typical value if it hardly matters."""
    plan = region.fit.model.plan
    negligible = NEGLIGIBLE * plan.noise.sigma / plan.target.step * (region.goal.direction != "aim")
    for inputs in turns:
        progress.check()
        trials = np.tile(row, (3, 1))
        trials[:, inputs] = np.nan_to_num(centre[inputs]), region.low[inputs], region.high[inputs]
        trials = np.vstack([region.repaired(trials), row])
        idle = np.ptp(cost(trials)) < negligible and region.violation(trials[:1])[0] == 0
        row = trials[0] if idle else best_of(region, trials, cost)
    return row


def best_of(region: Region, rows: Floats, cost: Cost) -> Floats:
    return rows[np.lexsort((cost(rows), region.violation(rows)))[0]]


def tidied(region: Region, turns: list[Ints], row: Floats, centre: Floats, cost: Cost, progress: Progress) -> Floats:
    """With few digits, where that keeps the row allowed and as good: all its inputs at once, or else each in turn."""
    dearest, widths = cost(row[None])[0] + ROUNDING_COST, region.high - region.low
    loose = region.graded & (region.domain.steps == 0) & (region.low < row) & (row < region.high)

    def acceptable(start: Floats, inputs: Ints, moves: list[Floats], digits: int) -> Floats:
        progress.check()
        trials = np.tile(start, (len(moves), 1))
        for trial, move in zip(trials, moves, strict=True):
            trial[inputs] = [rounded(start[index] + move[index], widths[index], digits) for index in inputs]
        trials = region.repaired(trials)
        return trials[(region.violation(trials) == 0) & (cost(trials) <= dearest)]

    retreats = [share * np.nan_to_num(centre - row) for share in RETREATS]
    for digits in DIGITS:
        if len(found := acceptable(row, np.flatnonzero(loose), retreats, digits)):
            return found[0]
    for inputs in (inputs[loose[inputs]] for inputs in turns if loose[inputs].any()):
        row = np.vstack([acceptable(row, inputs, [nudge * widths for nudge in NUDGES], DIGITS[-1]), row])[0]
    return row
