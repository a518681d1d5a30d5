"""The inputs that best meet a goal, and the experiments to run next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.edits import cell_text
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.prediction import Predictions, output_table, predict_table
from svr_lab.engine.insight.scoring import possible_level
from svr_lab.engine.insight.slices import central_row
from svr_lab.engine.optimising.evolution import evolve
from svr_lab.engine.optimising.goal import Goal
from svr_lab.engine.optimising.polishing import best_of, settled, tidied, turns_of
from svr_lab.engine.optimising.region import Region
from svr_lab.engine.optimising.suggestions import suggested
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.model import Model
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, listed, number

LEVEL = 0.95
# Where many rows do equally well, as when aiming, the one nearest to the middle of the data is the safest.
CENTRAL_PULL, AIMING_PULL = 1e-4, 0.05
# On the scaled target: how near an aim counts as hit.
HIT = 2e-3


@dataclass(frozen=True, eq=False)
class Optimum:
    """The first of the `rows` is the best, and the others are suggestions. `cost` is lower for a better one."""

    goal: Goal
    target: Heading
    rows: Floats
    predictions: Predictions
    notes: tuple[str, ...]
    cost: float

    def names(self) -> tuple[str, ...]:
        return ("Best", *(f"Try {place}" for place in range(1, len(self.rows))))

    def table(self) -> Table:
        found, given = self.predictions.table().columns, len(self.predictions.inputs)
        kinds = Column(Heading("choice", "category", levels=self.names()), np.arange(len(self.rows), dtype=float))
        *inputs, _ = output_table(found[:given], [kinds]).columns
        return Table((kinds, *inputs, *found[given:]), np.arange(1, len(self.rows) + 1))

    def summary(self) -> str:
        value, bounds = number(self.predictions.values[0], self.target.unit, 4), self.predictions.bounds
        ends = " to ".join(number(bound[0], digits=4) for bound in bounds or ())
        interval = f" ({LEVEL:.0%} of new readings: {ends})" if ends else ""
        return f"{self.goal.words(self.target.name)}: {value}{interval}."

    def remarks(self) -> tuple[str, ...]:
        """The notes, after that on the best row's prediction."""
        return tuple(filter(None, (cell_text(self.predictions.notes, 0), *self.notes)))


def optimise(
    result: Result,
    goal: Goal,
    others: Sequence[Model] = (),
    progress: Progress | None = None,
) -> Optimum:
    """Limits and conditions may name the targets of `others`."""
    fit, progress = result.fit, progress or Progress()
    region, centre, plan = Region(fit, goal, others), central_row(fit), fit.model.plan
    widths = np.where(region.domain.high > region.domain.low, region.domain.high - region.domain.low, 1)
    with np.errstate(over="ignore"):
        ends, aim = plan.target.forward(np.array(plan.range)), plan.target.forward(np.array(goal.aim))
    aim = aim.clip(*ends).clip(-1e6, 1e6)  # a further one would leave the costs no digits

    def cost(x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            values = fit.model.function(fit.model.scaled(region.domain.filled(x))).clip(*ends)
        misses = np.abs(values - aim) if goal.direction == "aim" else values * (-1) ** (goal.direction == "maximise")
        return np.nan_to_num(misses, nan=1e300)

    def away(x: Floats) -> Floats:
        each = np.where(region.domain.is_category, x != centre, np.tanh(np.square((x - centre) / widths)))
        return np.nan_to_num(each).mean(axis=1)

    def pulled(x: Floats) -> Floats:
        return cost(x) + CENTRAL_PULL * away(x)

    rng = np.random.default_rng(result.settings.seed)
    found = evolve(region, pulled, rng, progress.part(0, 0.6))
    if not len(found.seen):
        raise _nothing_allowed(region, others, progress)
    turns = turns_of(region)
    best = settled(region, turns, found.best, centre, pulled, progress)
    if goal.direction == "aim" and cost(best[None])[0] <= HIT:
        # The hits form a thin valley, so the most central is found on a softer cost and then moved onto the aim.
        central = evolve(region, lambda x: cost(x) ** 2 + AIMING_PULL * away(x), rng, progress.part(0.6, 1)).best
        best = best_of(region, np.vstack([region.repaired(central[None], goal.aim), best]), pulled)
    rows = tidied(region, turns, best, centre, cost, progress)[None]
    if goal.suggestions:
        candidates = np.vstack([rows, found.seen])
        tries = suggested(result, region, candidates, cost(candidates), progress)
        rows = np.vstack([rows, *(tidied(region, turns, row, centre, _no_cost, progress) for row in tries)])

    inputs = tuple(Column(heading, values) for heading, values in zip(fit.samples.inputs, rows.T, strict=True))
    predictions = predict_table(result, Table(inputs, np.arange(1, len(rows) + 1)), possible_level(result, LEVEL))
    value = float(predictions.values[0])
    if not np.isfinite(value):
        raise Refusal("The limits reach too far outside the data for any prediction.")
    missed = goal.direction == "aim" and (cost(rows[:1])[0] > HIT or not plan.range[0] <= goal.aim <= plan.range[1])
    notes = _notes(result, region, rows, missed)
    standing = {"maximise": -value, "minimise": value, "aim": abs(value - goal.aim)}[goal.direction]
    return Optimum(goal, fit.samples.target, rows, predictions, notes, standing)


def _no_cost(x: Floats) -> Floats:
    return np.zeros(len(x))


def _nothing_allowed(region: Region, others: Sequence[Model], progress: Progress) -> Refusal:
    goal = region.goal
    if not goal.restrictions():
        return Refusal("The formulas of the inputs are undefined wherever the optimiser looked.")
    anywhere = Region(region.fit, replace(goal, extrapolate=True), others)
    if len(evolve(anywhere, _no_cost, np.random.default_rng(0), progress.part(0.6, 1)).seen):
        return Refusal(
            f"Only inputs unlike any fitted row have {goal.restrictions()}.", flag="--extrapolate allows them"
        )
    return Refusal(f"No inputs within the data's ranges or the limits have {goal.restrictions()}.")


def _notes(result: Result, region: Region, rows: Floats, missed: bool) -> tuple[str, ...]:
    goal, samples, domain, best = region.goal, result.fit.samples, region.domain, rows[0]
    notes = [f"The fit doesn't reach {number(goal.aim, samples.target.unit, 6)} there."] if missed else []
    if result.validation and result.validation.r2 <= 0:
        notes.append("The fit predicts new rows no better than their mean, so this optimum may be chance.")
    value, noise = result.fit.model.predict(rows[:1])[0], result.fit.model.plan.noise.sigma
    if not samples.y.min() - noise <= value <= samples.y.max() + noise:
        nearest = number(np.clip(value, samples.y.min(), samples.y.max()), samples.target.unit, 4)
        notes.append(f"No reading has gone beyond {nearest}, so confirm it by experiment.")
    at_ends = region.graded & (domain.high > domain.low) & ((best == domain.low) | (best == domain.high))
    at_ends &= (region.high > region.low) & (domain.high - domain.low > domain.steps)
    if at_ends.any() and (goal.direction != "aim" or missed):
        names = listed([f"“{samples.inputs[index].name}”" for index in np.flatnonzero(at_ends)], 3)
        notes.append(f"It lies where the data ends in {names}, so better values may lie beyond.")
    if region.channels:
        notes.append("The spectrum is chosen from those that were measured.")
    if len(rows) - 1 < goal.suggestions:
        notes.append(f"Only {count(len(rows) - 1, 'different experiment')} can be suggested.")
    return tuple(notes)
