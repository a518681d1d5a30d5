"""The rows that a goal allows: within its limits, meeting its conditions, of the inputs' kinds and among the data."""

import csv
from collections.abc import Sequence

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.edits import parse_cell
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.derived_inputs import DerivedInputs
from svr_lab.engine.insight.domain import Domain
from svr_lab.engine.insight.spectra import channels_of
from svr_lab.engine.insight.value_words import value_text
from svr_lab.engine.optimising.constraints import UNDEFINED, Constraint
from svr_lab.engine.optimising.goal import Goal, Limit
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.model import Model
from svr_lab.engine.wording import listed

NEWTON_STEPS, DIFFERENCE = 8, 1e-6


class Region:
    """Limits and conditions may also name the target, or that of one of the `others`, and then mean its prediction.

    A `graded` input takes any value between `low` and `high`. A category takes one of its `levels`, and a spectrum is
    always one that was measured.
    """

    def __init__(self, fit: Fit, goal: Goal, others: Sequence[Model] = ()) -> None:
        self.fit, self.goal, self.domain = fit, goal, Domain.of(fit)
        inputs, self.channels = fit.samples.inputs, list(channels_of(fit))
        self._derived = DerivedInputs(inputs)
        models = {model.target.name: model for model in (*others, fit.model) if model.inputs == inputs}
        headings = {each.name: each for each in (*inputs, *(model.target for model in models.values()))}
        self._constraints = [Constraint(text, list(headings.values())) for text in goal.conditions]
        self.low, self.high, self.levels = self.domain.low.copy(), self.domain.high.copy(), dict(self.domain.levels)
        self.graded = ~self.domain.is_category
        self.graded[[*self.channels, *self._derived.indices]] = False
        self._bounds: list[tuple[str, float, float]] = []
        for limit in goal.limits:
            if limit.column not in headings:
                known = listed([f"“{name}”" for name in headings], 8)
                raise Refusal(f"There is a limit on “{limit.column}”, but the fit has only {known}.")
            self._take_limit(limit, headings[limit.column])
        named = {name for name, _, _ in self._bounds} | {s.name for each in self._constraints for s in each.sources}
        self._models = {name: model for name, model in models.items() if name in named}
        self._continuous = np.flatnonzero(self.graded & (self.domain.steps == 0) & (self.high > self.low))

    def _take_limit(self, limit: Limit, heading: Heading) -> None:
        samples = self.fit.samples
        index = samples.inputs.index(heading) if heading in samples.inputs else None
        if index in self.levels:
            assert index is not None
            names = [limit.low] if limit.low in heading.levels else next(csv.reader([limit.low]), [])
            self.levels[index] = np.intersect1d(self.levels[index], [parse_cell(heading, name) for name in names])
            if not len(self.levels[index]):
                raise Refusal(f"No fitted row has {limit.words()}.")
            return
        like = samples.y if index is None else samples.known(index)
        low, high = (parse_cell(heading, text, like) for text in (limit.low, limit.high))
        if low > high:
            raise Refusal(f"Nothing meets the limit {limit.words()}, whose low end is above its high end.")
        self._bounds.append((heading.name, low, high))
        if index is None or not self.graded[index]:
            return
        ends = np.array([bound[1:] for bound in self._bounds if bound[0] == heading.name])
        low, high = np.fmax.reduce(ends[:, 0]), np.fmin.reduce(ends[:, 1])
        low, high = np.nan_to_num(low, nan=self.domain.low[index]), np.nan_to_num(high, nan=self.domain.high[index])
        if low > high:
            reach = " to ".join(value_text(samples, index, end[index]) for end in (self.domain.low, self.domain.high))
            said = listed([each.words() for each in self.goal.limits if each.column == heading.name])
            raise Refusal(f"Nothing meets the limit {said}; the data runs from {reach}.")
        step = self.domain.steps[index]
        whole = (np.ceil(low / step) * step, np.floor(high / step) * step) if step else (low, high)
        if whole[0] > whole[1]:
            raise Refusal(f"Nothing meets the limit {limit.words()}, since the fitted rows hold only whole values.")
        self.low[index], self.high[index] = whole

    def drawn(self, how_many: int, rng: np.random.Generator) -> Floats:
        """Rows from all over the limits, and fitted rows moved into them. Not all are allowed."""
        rows = self.domain.rows[rng.integers(len(self.domain.rows), size=2 * how_many)]
        anywhere = rng.uniform(self.low, self.high, rows.shape)
        for index, levels in self.levels.items():
            anywhere[:, index] = rng.choice(levels, len(rows))
            rows[:, index] = np.where(np.isin(rows[:, index], levels), rows[:, index], anywhere[:, index])
        free = self.graded | self.domain.is_category
        rows[:how_many, free] = anywhere[:how_many, free]
        narrowed = np.flatnonzero(self.graded & ((self.low > self.domain.low) | (self.high < self.domain.high)))
        if len(narrowed):
            own = rows[how_many:]
            moved = self.domain.moved(own, narrowed.tolist(), own.clip(self.low, self.high)[:, narrowed])
            rows[how_many:, self.graded] = moved[:, self.graded]
        return self.repaired(rows)

    def repaired(self, x: Floats, aim: float | None = None) -> Floats:
        """Within the limits and in kind, and on the equations and the `aim` if Newton's method gets there."""
        x = self._derived(np.where(self.graded, self.domain.in_kind(x).clip(self.low, self.high), x))
        if not (len(self._continuous) and self._imbalances(x[:1], aim).size):
            return x
        free, widths = self._continuous, (self.high - self.low)[self._continuous]
        stuck = np.zeros((len(x), len(free)), bool)
        for _ in range(NEWTON_STEPS):
            misses, nudges = self._imbalances(x, aim), np.eye(x.shape[1])[free] * (DIFFERENCE * widths)[:, None]
            slopes = np.stack([self._imbalances(self._derived(x + nudge), aim) - misses for nudge in nudges], axis=2)
            steps = (np.linalg.pinv(slopes * ~stuck[:, None] / DIFFERENCE, 1e-7) @ misses[:, :, None])[:, :, 0]
            wanted = x[:, free] - steps * widths
            x[:, free] = wanted.clip(self.low[free], self.high[free])
            stuck |= x[:, free] != wanted
            x = self._derived(x)
            if np.abs(steps).max() < 1e-13:
                break
        return x

    def shortfall(self, x: Floats) -> Floats:
        """By how much each repaired row misses the limits and conditions."""
        columns, total = self._columns(x), UNDEFINED * np.isnan(x).any(axis=1)
        for index, levels in self.levels.items():  # a derived category is not drawn from them
            total += ~np.isin(x[:, index], levels)
        for name, low, high in self._bounds:
            total += np.log1p(np.fmax(np.fmax(low - columns[name], columns[name] - high), 0))
        for constraint in self._constraints:
            total += constraint.shortfall(columns)
        return np.asarray(total, float)

    def violation(self, x: Floats) -> Floats:
        """0 for an allowed row. One whose limit reaches beyond the data is judged as if it lay at the data's end."""
        return self.shortfall(x) + (0 if self.goal.extrapolate else self.domain.strangeness(x))

    def _columns(self, x: Floats) -> dict[str, Floats]:
        columns = {heading.name: values for heading, values in zip(self.fit.samples.inputs, x.T, strict=True)}
        return columns | {name: model.predict(x) for name, model in self._models.items()}

    def _imbalances(self, x: Floats, aim: float | None) -> Floats:
        columns = self._columns(x) if self._constraints else {}
        found = [np.broadcast_to(each, len(x)) for one in self._constraints for each in one.imbalances(columns)]
        found += [] if aim is None else [self.fit.model.predict(x) - aim]
        return np.nan_to_num(np.reshape(found, (len(found), len(x))).T, posinf=0, neginf=0)
