"""Raw inputs as the numeric features that a kernel sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.table import Heading
from svr_lab.engine.svr.transform import Transform, transformed

# 1 January 1970 was so many days after a Monday.
FIRST_WEEKDAY = 3


@dataclass(frozen=True)
class Feature:
    """An input's "value", a category's "code", 1 or 0 for one "level" of a category, or a date's "weekday" from 0."""

    input: int
    kind: Literal["value", "code", "level", "weekday"] = "value"
    level: int = 0

    @property
    def is_label(self) -> bool:
        """Whether its values can only be the same or differ."""
        return self.kind in ("code", "weekday")

    def name(self, columns: Sequence[Heading]) -> str:
        heading = columns[self.input]
        if self.kind == "level":
            return f"{heading.name} = {heading.levels[self.level]}"
        return f"weekday of {heading.name}" if self.kind == "weekday" else heading.name

    def of(self, x: Floats) -> Floats:
        values = x[:, self.input]
        if self.kind == "weekday":
            return (np.floor(values / DAY) + FIRST_WEEKDAY) % 7
        return (values == self.level).astype(float) if self.kind == "level" else values


Features = tuple[Feature, ...]


def one_hot(inputs: Sequence[Heading]) -> Features:
    """With a feature for each level of a category, as a single kernel needs."""
    return tuple(
        Feature(index) if level is None else Feature(index, "level", level)
        for index, heading in enumerate(inputs)
        for level in (range(len(heading.levels)) if heading.kind == "category" else (None,))
    )


def coded(inputs: Sequence[Heading]) -> Features:
    """With one feature for each input."""
    return tuple(Feature(index, "code" if each.kind == "category" else "value") for index, each in enumerate(inputs))


def encode(features: Sequence[Feature], x: Floats, transforms: Sequence[Transform] | None = None) -> Floats:
    """The features of raw rows, each passed through its transform if those are given."""
    encoded = x.take(np.array([feature.input for feature in features], np.int64), axis=1).astype(float, copy=False)
    for place, feature in enumerate(features):
        if feature.kind in ("level", "weekday"):
            encoded[:, place] = feature.of(x)
    return transformed(encoded, transforms) if transforms else encoded
