"""The applicability domain: which combinations of inputs the fitted rows make plausible, and moves that stay in it.

Slices, maps, importance, traces and the optimiser all ask it. The numbers are modelled as normal about a mean that
depends on the anchors, with a covariance whose shrinkage is cross-validated, so chance correlations move nothing.
Curved and clustered data are told by the distance to the nearest fitted row, in ranks.
"""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, thin
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.insight.covariance import Covariance, shrunk_covariance
from svr_lab.engine.insight.level_pairs import LevelPairs
from svr_lab.engine.insight.neighbours import Neighbours
from svr_lab.engine.svr.cycles import cycles_of
from svr_lab.engine.svr.fit import Fit

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 2_000, 300, 200_000
MOST_LEVELS, MOST_PAIRED_ROWS = 100, 20_000
# In conditional standard deviations: how far from what the moved inputs suggest the others may be left.
LEEWAY = 2.0
# (1 − R²)², for an input on all the others. Only one below this is bound to them, and follows.
BOUND = 0.7
# A squared Mahalanobis distance may be that of this share of the rows, plus this margin if inputs are independent.
EVEN_MARGIN, ORDINARY_SHARE = 6.0, 0.98

_known: WeakKeyDictionary[Samples, Domain] = WeakKeyDictionary()


class Domain:
    """`rows` are some of the fitted rows, with their empty numbers filled. An input with a `step` is a multiple of it.

    Anchors are the inputs that never follow a number: categories, dates and what has a cycle.
    """

    def __init__(self, fit: Fit, anchors: Bools) -> None:
        samples = fit.samples
        self._preparation, self.anchors = fit.model.plan.preparation, anchors
        self.is_category = np.array([heading.kind == "category" for heading in samples.inputs])
        self.low, self.high = np.nan_to_num(samples.ends)
        most = int(np.clip(MOST_CELLS // len(anchors), FEWEST_ROWS, MOST_ROWS))
        some = samples.x[thin(len(samples), most)]
        self.rows = self.filled(some)
        self.steps = np.array([_step(v, heading.kind) for v, heading in zip(some.T, samples.inputs, strict=True)])
        self.levels = {index: np.unique(samples.known(index)) for index in np.flatnonzero(self.is_category).tolist()}

        self._pairs = LevelPairs(samples.x[thin(len(samples), MOST_PAIRED_ROWS)], self.levels)
        self._numbers = np.flatnonzero(~anchors & (self.high > self.low))
        self._times = np.flatnonzero(anchors & ~self.is_category & (self.high > self.low))
        self._centre = self.rows.mean(axis=0)
        widths = np.where(self.high > self.low, self.high - self.low, 1.0)
        spreads = ((self.rows - self._centre) / widths).std(axis=0)
        self._spread = widths * np.where(spreads > 0, spreads, 1.0)
        self._common = {index: _commonest(some[:, index]) for index in self.levels}
        self._shifts = _clear_shifts(self._design(self.rows), self._standardised(self.rows))
        residuals = self._residuals(self.rows)
        self._covariance: Covariance = shrunk_covariance(residuals)
        # Independent inputs fill their box to its corners, so their own part of the distance is not held against them.
        inflation = self._covariance.precisions()
        self._independence = np.minimum(1 / inflation, 1) ** 2
        evenness = float(self._independence.mean()) if len(inflation) else 1.0
        excess = self._covariance.left_out_distances(residuals) - self._credit(self.rows)
        ordinary = max(float(np.quantile(excess, ORDINARY_SHARE, method="higher")), 0)
        self._most_excess = ordinary + 1 + EVEN_MARGIN * evenness
        self._neighbours = Neighbours(self.rows, self.is_category, evenness)

    @staticmethod
    def of(fit: Fit) -> Domain:
        """It depends on the rows, so the fits of a drag share one."""
        anchors = np.array([heading.kind != "number" for heading in fit.samples.inputs])
        anchors[[index for part in cycles_of(fit.model) for index in part.inputs]] = True
        if fit.samples not in _known or not np.array_equal(_known[fit.samples].anchors, anchors):
            _known[fit.samples] = Domain(fit, anchors)
        return _known[fit.samples]

    def filled(self, x: Floats) -> Floats:
        """With a value for each empty number. An empty category stays so."""
        if not np.isnan(x).any():
            return x
        filled = self._preparation.filled(x)
        return np.where(self.is_category, x, np.where(np.isnan(filled), (self.low + self.high) / 2, filled))

    def in_kind(self, x: Floats) -> Floats:
        """With whole numbers where the fitted rows have only those."""
        steps = np.where(self.steps > 0, self.steps, 1.0)
        return np.where(self.steps > 0, np.round(x / steps) * steps + 0.0, x)

    def moved(self, start: Floats, inputs: Sequence[int], values: Floats) -> Floats:
        """Rows with these `values` of some inputs, where the others follow no further than they must to stay plausible.

        `start` is one row, or one for each row of values. Beyond the data's ends nothing follows any more.
        """
        inputs, values = list(inputs), values.reshape(len(values), -1)
        held = np.array(np.broadcast_to(start, (len(values), len(self.low))))
        before = self.filled(np.atleast_2d(start))
        after = np.array(np.broadcast_to(before, held.shape))
        held[:, inputs], after[:, inputs] = values, values.clip(self.low[inputs], self.high[inputs])
        held, after = self._pairs.reconciled(held, inputs), self._pairs.reconciled(after, inputs)
        given = np.isin(self._numbers, inputs)
        if (given | (self._independence >= BOUND)).all():
            return held
        after = np.where(np.isnan(after) & ~self.is_category, before, after)

        # Following in full keeps the row's residual from the regression on the moved inputs as it was.
        own, left = self._residuals(before), self._residuals(after)
        followed = own + (left - own)[:, given] @ self._covariance.slopes(np.flatnonzero(given))
        lag = np.where(given, 0.0, left - followed)
        pull = self._covariance.solve(lag)
        length = np.sqrt(np.maximum(np.vecdot(lag, pull), 1e-300))
        share = 1 - np.clip((LEEWAY - np.vecdot(followed, pull) / length) / length, 0, 1)
        change = np.zeros_like(held)
        change[:, self._numbers] = -share[:, None] * lag * self._spread[self._numbers] * (self._independence < BOUND)

        # Stopping one follower at its end would tear a tightly bound set, such as a spectrum or a mixture.
        free = after + change
        stopped = free.clip(np.fmin(self.low, after), np.fmax(self.high, after))
        torn = self._covariance.distances(((stopped - free) / self._spread)[:, self._numbers]) > LEEWAY**2
        rows = self.in_kind(np.where(torn[:, None], free, stopped))
        return np.where((change != 0) & ~np.isnan(held), rows, held)

    def strangeness(self, x: Floats) -> Floats:
        """0 for a plausible combination of inputs, and more the further it is from one. Ranges are not judged."""
        if len(self.low) == 1:
            return np.zeros(len(x))
        x = self.filled(x)
        x = np.where(self.is_category, x, x.clip(self.low, self.high))
        excess = self._covariance.distances(self._residuals(x)) - self._credit(x)
        remoteness = self._neighbours.remoteness(x)
        beyond = (
            np.sqrt(np.maximum(excess / self._most_excess, 1)) + np.maximum(remoteness, 1) - 2 + self._pairs.clashes(x)
        )
        return np.where(remoteness > 1e-4, beyond, 0.0)  # a fitted row is never strange

    def holds(self, x: Floats) -> Bools:
        """The rows that lie among the data."""
        slack = 1e-9 * (self.high - self.low)
        beyond = ((x < self.low - slack) | (x > self.high + slack)).any(axis=1)
        return ~beyond & (self.strangeness(x) == 0)

    def _standardised(self, x: Floats) -> Floats:
        return (x[:, self._numbers] - self._centre[self._numbers]) / self._spread[self._numbers]

    def _credit(self, x: Floats) -> Floats:
        return np.square(self._standardised(x)) @ self._independence

    def _design(self, x: Floats) -> Floats:
        times = (x[:, self._times] - self._centre[self._times]) / self._spread[self._times]
        levels = (x[:, [index]] == common for index, common in self._common.items())
        return np.column_stack([np.ones(len(x)), times, *levels])

    def _residuals(self, x: Floats) -> Floats:
        return self._standardised(x) - self._design(x) @ self._shifts


def _step(values: Floats, kind: str) -> float:
    step = DAY if kind == "date" else 1.0
    return step if not np.nan_to_num(values % step).any() else float(kind == "date")


def _commonest(codes: Floats) -> Ints:
    counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1)
    return np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(counts > 1))]


def _clear_shifts(design: Floats, numbers: Floats) -> Floats:
    """The regression of each number on the anchors, shrunk as James and Stein would, so chance leaves little of it."""
    shifts, _, rank, _ = np.linalg.lstsq(design, numbers, rcond=1e-9)
    explained = np.square(design @ shifts).sum(axis=0)
    by_chance = (np.square(numbers).sum(axis=0) - explained) * (rank - 1) / max(len(design) - rank, 1)
    return shifts * np.clip(1 - by_chance / np.maximum(explained, 1e-300), 0, 1) * (len(design) > rank)
