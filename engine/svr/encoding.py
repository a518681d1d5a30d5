"""Raw inputs as numeric features: a number or date is itself, a category one 0/1 feature for each level."""

from collections.abc import Sequence

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.table import Heading
from svr_lab.engine.svr.transform import Transform


def features(inputs: Sequence[Heading]) -> list[tuple[int, int | None]]:
    """For each feature, the input that it comes from and, for a category, the level that it marks."""
    return [
        (index, level)
        for index, heading in enumerate(inputs)
        for level in (range(len(heading.levels)) if heading.kind == "category" else (None,))
    ]


def encode(inputs: Sequence[Heading], x: Floats, transforms: Sequence[Transform] | None = None) -> Floats:
    """The features of raw rows, each passed through its transform if those are given."""
    sources = features(inputs)
    encoded = np.empty((len(x), len(sources)))
    for feature, (index, level) in enumerate(sources):
        values = x[:, index] if level is None else (x[:, index] == level).astype(float)
        encoded[:, feature] = transforms[feature].forward(values) if transforms else values
    return encoded
