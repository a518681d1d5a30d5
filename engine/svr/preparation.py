"""From raw rows, which may have empty cells and new levels, to the complete rows that are encoded."""

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.svr.filling import Filling

# The code of a level that no fitted row has.
NEW_LEVEL = -1
EMPTY_LEVEL = "(empty)"


@dataclass(frozen=True)
class Levels:
    """A category has `count` named levels. If it `has_empty` cells among the fitted rows, those are one more."""

    input: int
    count: int
    has_empty: bool = False

    @property
    def empty_code(self) -> int:
        return self.count if self.has_empty else NEW_LEVEL

    def codes(self, values: Floats) -> Floats:
        named = (values >= 0) & (values < self.count)
        return np.where(named, values, np.where(np.isnan(values), self.empty_code, NEW_LEVEL))


@dataclass(frozen=True, eq=False)
class Preparation:
    """Each input keeps its index. After them comes a marker for each of the `marked` inputs: 1 where it is empty.

    `gap_variances` has what an empty cell of each input adds to a row's noise variance, in units of a complete row's.
    """

    categories: tuple[Levels, ...] = ()
    filling: Filling | None = None
    marked: tuple[int, ...] = ()
    gap_variances: Floats | None = None

    def __call__(self, x: Floats) -> Floats:
        return self.completed(self.filled(x), x)

    def filled(self, x: Floats) -> Floats:
        return self.filling.filled(self.coded(x)) if self.filling else self.coded(x)

    def coded(self, x: Floats) -> Floats:
        x = x.astype(float, copy=bool(self.categories))
        for category in self.categories:
            x[:, category.input] = category.codes(x[:, category.input])
        return x

    def completed(self, filled: Floats, x: Floats) -> Floats:
        """The steps that follow filling. `x` are the raw rows."""
        return np.column_stack([filled, np.isnan(x[:, self.marked])]) if self.marked else filled

    def covers(self, x: Floats) -> Bools:
        """The rows that can be predicted. One with no input at all says nothing."""
        empty = np.isnan(x)
        mended = [*(self.filling.columns if self.filling else ()), *(each.input for each in self.categories)]
        return np.logical_not(empty.all(axis=1) | np.delete(empty, mended, axis=1).any(axis=1))

    def headings(self, inputs: tuple[Heading, ...]) -> tuple[Heading, ...]:
        """Of the prepared columns."""
        headings = list(inputs)
        for index in (each.input for each in self.categories if each.has_empty):
            headings[index] = replace(inputs[index], levels=(*inputs[index].levels, EMPTY_LEVEL))
        markers = (Heading(f"{inputs[index].name} is empty", "category", levels=("no", "yes")) for index in self.marked)
        return (*headings, *markers)

    def owner(self, column: int) -> int:
        """The input that a prepared column comes from."""
        return self.marked[column - self.width] if self.marked and column >= self.width else column

    @property
    def width(self) -> int:
        """The number of inputs, where every one can be mended."""
        return len(self.categories) + (len(self.filling.columns) if self.filling else 0)

    def noise_ratios(self, x: Floats) -> Floats | None:
        return None if self.gap_variances is None else np.sqrt(1 + np.isnan(x) @ self.gap_variances)

    def samples(self, raw: Samples) -> Samples:
        if not self.width:
            return raw
        return replace(raw, inputs=self.headings(raw.inputs), x=self(raw.x), noise_ratios=self.noise_ratios(raw.x))


UNPREPARED = Preparation()
