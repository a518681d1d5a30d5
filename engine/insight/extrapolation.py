"""Which new rows lie outside the data that a model was fitted to."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.preparation import UNPREPARED, Preparation

# A value that has been through a text file may differ from the range's end in its last digits.
_SLACK = 1e-9
_RIDGE = 1e-3
_MOST_JOINT_INPUTS = 500
_BLOCK = 50_000


def fitted_range(samples: Samples) -> Floats:
    return samples.ends + _SLACK * np.ptp(samples.ends, axis=0) * np.array([[-1], [1]])


def checked_inputs(fit: Fit) -> Bools:
    """Those whose range counts. A spectrum's correction may well undo what takes a channel out of its range."""
    preparation, inputs = fit.model.plan.preparation, np.arange(len(fit.model.inputs))
    return np.isin(inputs, preparation.kept if preparation.components else inputs)


def beyond_range(samples: Samples, x: Floats) -> Bools:
    """For each cell of `x`, whether it is outside its input's fitted range, or a category that no row had."""
    low, high = fitted_range(samples)
    beyond = (x < low) | (x > high)
    for index, heading in enumerate(samples.inputs):
        if heading.kind == "category":
            beyond[:, index] = ~np.isin(x[:, index], samples.x[:, index]) & ~np.isnan(x[:, index])
    return beyond


def unlike_fitted_rows(samples: Samples, x: Floats, preparation: Preparation = UNPREPARED) -> Bools:
    """Rows that combine their inputs as no fitted row does, such as a tall and very light person.

    A row is marked if its leverage exceeds that of every fitted row, each judged without itself. So a row inside
    the fitted rows' convex hull is never marked, and a fresh one like them about once in n times.
    Rows are judged as they are prepared, so a spectrum is judged by its components.
    """
    leverage = Leverage.of(samples, preparation)
    return leverage(preparation(x)) > leverage.highest if leverage else np.zeros(len(x), bool)


@dataclass(frozen=True, eq=False)
class Leverage:
    """Of prepared rows, in their `used` columns. No fitted row's is above `highest`."""

    used: Ints
    centre: Floats
    spread: Floats
    inverse: Floats
    highest: float = 0.0

    @staticmethod
    def of(samples: Samples, preparation: Preparation) -> Leverage | None:
        samples = preparation.samples(samples)
        spread = samples.x.std(axis=0)
        used = np.flatnonzero((spread > 0) & [heading.kind != "category" for heading in samples.inputs])
        if not 2 <= len(used) <= _MOST_JOINT_INPUTS:
            return None
        found = Leverage(used, samples.x.mean(axis=0)[used], spread[used], np.eye(len(used)))
        scatter = sum(block.T @ block for block in found._standardised(samples.x))
        found = replace(found, inverse=np.linalg.inv(scatter + _RIDGE * np.eye(len(used))).astype(float))
        highest = min(found(samples.x).max() + 1 / len(samples), 1 - 1e-12)
        return replace(found, highest=highest / (1 - highest) - 1 / len(samples))

    def __call__(self, rows: Floats) -> Floats:
        blocks = self._standardised(rows)
        return np.concatenate([np.zeros(0), *(((block @ self.inverse) * block).sum(axis=1) for block in blocks)])

    def _standardised(self, rows: Floats) -> list[Floats]:
        starts = range(0, len(rows), _BLOCK)
        return [(rows[start : start + _BLOCK, self.used] - self.centre) / self.spread for start in starts]
