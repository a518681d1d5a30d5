"""Optimising one target of a project, which may have several targets and a fit for each group."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.data.dataset import Subset
from svr_lab.engine.data.table import Column, Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.optimising.goal import Goal
from svr_lab.engine.optimising.optimum import Optimum, optimise
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.result import Result


def optimise_project(results: Sequence[Result], target: str, goal: Goal, by: str | None, progress: Progress) -> Optimum:
    """With a fit for each value of `by`, the best group wins, among those that a limit on `by` names."""
    groups = [limit for limit in goal.limits if limit.column == by]
    own = replace(goal, limits=tuple(limit for limit in goal.limits if limit.column != by))
    chosen = [
        result
        for result in results
        if result.fit.samples.target.name == target
        and all(result.name in (limit.low, *map(str.strip, limit.low.split(","))) for limit in groups)
    ]
    found, refusals = [], []
    for place, result in enumerate(chosen):
        others = [each.fit.model for each in results if by is None or each.name == result.name]
        try:
            part = progress.part(place / len(chosen), (place + 1) / len(chosen))
            found.append((optimise(result, own, others, part), result.name))
        except Refusal as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0] if refusals else Refusal(f"No fitted group has {groups[0].words()}.")
    best, name = min(found, key=lambda each: each[0].cost)
    if by is None:
        return best
    group = Column(Heading(by, "category", levels=(name,)), np.zeros(len(best.rows)))
    return replace(best, goal=goal, predictions=replace(best.predictions, inputs=(group, *best.predictions.inputs)))


def optimise_open_fit(
    result: Result, goal: Goal, fits: Sequence[Result], subset: Subset | None, progress: Progress
) -> Optimum:
    """Among a project's `fits`, conditions may name those of the same group. Limits on unused columns lie dormant."""
    others = [each.fit.model for each in fits if each.name == (subset.value if subset else "")]
    names = {heading.name for model in (result.fit.model, *others) for heading in (*model.inputs, model.target)}
    limits = tuple(limit for limit in goal.limits if limit.column in names)
    return optimise(result, replace(goal, limits=limits), others, progress)
