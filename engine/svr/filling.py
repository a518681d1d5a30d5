"""Imputation: an empty number is its conditional mean, given the row's other inputs, in a factor model."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.svr.transform import Transform, transformed

# In standard deviations. A value further out is wild, and says nothing about the others.
FURTHEST_INFORMATIVE = 6.0
MOST_CELLS_AT_A_TIME = 2_000_000


@dataclass(frozen=True, eq=False)
class Shift:
    """How a category moves the standardised numbers' means. `means` has a row for each code, and a new level none."""

    input: int
    means: Floats

    def of(self, x: Floats) -> Floats:
        codes = x[:, self.input].astype(np.int64)
        return self.means[codes] * (codes >= 0)[:, None]


@dataclass(frozen=True, eq=False)
class Filling:
    """Through its `scales`, the numbers in `columns` are z = shifts + loadings · factors + own noise.

    The factors are independent and standard normal, and the own noise has the variances `uniquenesses`.
    A filled value stays between `lowest` and `highest`. Categories must be given as codes, none of them empty.
    """

    columns: tuple[int, ...]
    scales: tuple[Transform, ...]
    lowest: Floats
    highest: Floats
    loadings: Floats
    uniquenesses: Floats
    shifts: tuple[Shift, ...] = ()

    def filled(self, x: Floats) -> Floats:
        if not (empty := np.isnan(x)).any():
            return x
        x, gappy = x.copy(), np.flatnonzero(empty.any(axis=1))
        step = MOST_CELLS_AT_A_TIME // (len(self.columns) + self.loadings.shape[1] ** 2) + 1
        for first in range(0, len(gappy), step):
            rows = gappy[first : first + step]
            x[rows] = self.drawn(x[rows], np.zeros((1, sum(self.loadings.shape))))[0]
        return x

    def drawn(self, x: Floats, deviates: Floats) -> Floats:
        """A filled copy of the rows for each row of standard normal `deviates`: the factors', then the columns'."""
        shifts = sum((shift.of(x) for shift in self.shifts), np.zeros((len(x), len(self.columns))))
        z = standardised(self.scales, x[:, self.columns])
        drawn = shifts + conditional(z - shifts, informative(z), self.loadings, self.uniquenesses, deviates)
        copies, empty = np.tile(x, (len(deviates), 1, 1)), np.isnan(z)
        for place in np.flatnonzero(empty.any(axis=0)):
            values = self.scales[place].backward(drawn[:, empty[:, place], place])
            copies[:, empty[:, place], self.columns[place]] = values.clip(self.lowest[place], self.highest[place])
        return copies


class _Deferred(Filling):
    _learned: Callable[[], Filling]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._learned() if name in Filling.__dataclass_fields__ else super(), name)

    @cached_property
    def shifts(self) -> tuple[Shift, ...]:  # type: ignore[override]
        """The field's default would hide it from `__getattr__`."""
        return self._learned().shifts

    def __reduce__(self) -> tuple[Any, ...]:
        return Filling, tuple(getattr(self, field.name) for field in fields(Filling))


def deferred(columns: tuple[int, ...], learn: Callable[[], Filling]) -> Filling:
    """One that is learned when it is first used, which a fit to a table without gaps may never come to."""
    filling = object.__new__(_Deferred)
    vars(filling).update(columns=columns, _learned=cache(learn))
    return filling


def standardised(scales: tuple[Transform, ...], numbers: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return transformed(numbers, scales)


def informative(z: Floats) -> Bools:
    return np.abs(z) <= FURTHEST_INFORMATIVE


def conditional(z: Floats, known: Bools, loadings: Floats, uniquenesses: Floats, deviates: Floats) -> Floats:
    """For each row of deviates, a draw of every cell from the `known` ones in its row. Zeros give the mean."""
    factors, weighted = loadings.shape[1], loadings / uniquenesses[:, None]
    products = (weighted[:, :, None] * loadings[:, None, :]).reshape(len(loadings), -1)
    precisions = np.eye(factors) + (known @ products).reshape(len(z), factors, factors)
    pulls = (np.where(known, z, 0.0) @ weighted)[:, :, None]
    own = np.sqrt(uniquenesses) * deviates[:, factors:]
    if deviates.any():  # perturbing the prior and the known cells needs no Cholesky factor, which a workbook lacks
        pulls = pulls + deviates[:, :factors].T + np.tensordot(known, weighted[:, :, None] * own.T[:, None], 1)
    common = np.linalg.solve(precisions, pulls).transpose(2, 0, 1) @ loadings.T
    return common + own[:, None]
