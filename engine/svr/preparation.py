"""From raw rows, which may have empty cells and new levels, to the complete rows that are encoded."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.svr.filling import Filling
from svr_lab.engine.svr.spectrum import Components, Spectrum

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
    """The prepared columns are the `kept` inputs, a spectrum's components, and a marker for each `marked` input.

    So each input keeps its index, unless components stand in for channels. A marker is 1 where its input is empty.
    `gap_variances` has what an empty cell of each input adds to a row's noise variance, in units of a complete row's.
    """

    categories: tuple[Levels, ...] = ()
    filling: Filling | None = None
    marked: tuple[int, ...] = ()
    gap_variances: Floats | None = None
    spectrum: Spectrum | None = None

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
        if self.spectrum and (components := self.spectrum.components):
            filled = np.column_stack([filled[:, self.kept], components.of(filled[:, self.spectrum.channels])])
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
        if self.components:
            headings = [headings[index] for index in self.kept]
            headings += [Heading(f"spectral component {place + 1}") for place in range(len(self.components))]
        markers = (Heading(f"{inputs[index].name} is empty", "category", levels=("no", "yes")) for index in self.marked)
        return (*headings, *markers)

    def sources(self, column: int) -> tuple[int, ...]:
        """The inputs that a prepared column comes from."""
        kind, index = self.origin(column)
        return self.spectrum.channels if self.spectrum and kind == "component" else (index,)

    def origin(self, column: int) -> tuple[Literal["input", "component", "marker"], int]:
        """What a prepared column is, with the index of its input or of the component."""
        if not self.width:
            return "input", column
        if column < len(self.kept):
            return "input", self.kept[column]
        column, components = column - len(self.kept), len(self.components or ())
        return ("component", column) if column < components else ("marker", self.marked[column - components])

    @property
    def components(self) -> Components | None:
        return self.spectrum.components if self.spectrum else None

    @cached_property
    def kept(self) -> tuple[int, ...]:
        replaced = set(self.spectrum.channels if self.spectrum and self.components else ())
        return tuple(index for index in range(self.width) if index not in replaced)

    @property
    def width(self) -> int:
        """The number of inputs, where every one can be mended."""
        return len(self.categories) + (len(self.filling.columns) if self.filling else 0)

    def noise_ratios(self, x: Floats) -> Floats | None:
        return None if self.gap_variances is None else np.sqrt(1 + np.isnan(x) @ self.gap_variances)

    def samples(self, raw: Samples) -> Samples:
        if not self.width:
            return raw
        inputs, specimens = self.headings(raw.inputs), raw.specimens
        if specimens and specimens.settings:
            settings = tuple(place for place, index in enumerate(self.kept) if index in specimens.settings)
            specimens = replace(specimens, settings=settings)
        return replace(raw, inputs=inputs, x=self(raw.x), specimens=specimens, noise_ratios=self.noise_ratios(raw.x))


UNPREPARED = Preparation()
