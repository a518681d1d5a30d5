"""The rising map from a column's own units to the scale on which the SVR works."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats

# exp overflows soon after this.
FURTHEST_TAIL = 700.0
# sinh of this, times any knee that a fit accepts, is still finite.
FURTHEST_WARP = 230.0


@dataclass(frozen=True)
class Transform:
    """z = (u − centre) · gain, where u is the value itself after these steps, each if it has its field:

    With a `knee`, asinh((value − origin) / knee), which is linear within a knee of the origin and logarithmic beyond.
    With a `width`, the logistic function of (value − middle) / width. Only an input has this.

    A gain of 0 drops an input.
    """

    centre: float = 0.0
    gain: float = 1.0
    origin: float = 0.0
    knee: float | None = None
    middle: float = 0.0
    width: float | None = None

    def forward(self, values: Floats) -> Floats:
        return (self.warped(values) - self.centre) * self.gain

    def warped(self, values: Floats) -> Floats:
        if self.knee is not None:
            values = np.arcsinh((values - self.origin) / self.knee)
        return values if self.width is None else logistic((values - self.middle) / self.width)

    def backward(self, scaled: Floats) -> Floats:
        """For a transform without a `width`."""
        values = scaled / self.gain + self.centre
        return (
            values
            if self.knee is None
            else self.origin + self.knee * np.sinh(np.clip(values, -FURTHEST_WARP, FURTHEST_WARP))
        )

    @property
    def step(self) -> float:
        """The length of one scaled unit in the column's own units, at the centre."""
        return (1.0 if self.knee is None else self.knee * math.cosh(self.centre)) / self.gain

    @property
    def is_warped(self) -> bool:
        return self.knee is not None or self.width is not None

    @property
    def axis(self) -> "Transform":
        """The linear or logarithm-like scale along which the values are spread, which can always be undone."""
        return replace(self, width=None, centre=self.middle, gain=1 / self.width) if self.width else self


def logistic(values: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-values, FURTHEST_TAIL)))


def transformed(columns: Floats, transforms: Sequence[Transform]) -> Floats:
    """Each column through its transform, all in one pass but for those that are warped."""
    scaled = columns - np.array([transform.centre for transform in transforms])
    for place, transform in enumerate(transforms):
        if transform.is_warped:
            scaled[:, place] = transform.warped(columns[:, place]) - transform.centre
    scaled *= np.array([transform.gain for transform in transforms])
    return scaled


def standardising(columns: Floats) -> tuple[Transform, ...]:
    """A transform for each column, to mean 0 and variance 1. A constant column is dropped."""
    shifted = np.ascontiguousarray((columns - columns[0]).T)  # exact zeros where a column is constant
    size = np.abs(shifted).max(axis=1, keepdims=True)
    shifted /= np.where(size > 0, size, 1)  # so that squares neither overflow nor vanish
    means = shifted.sum(axis=1) / len(columns)
    shifted -= means[:, None]
    centres, spreads = columns[0] + means * size[:, 0], np.sqrt(np.vecdot(shifted, shifted) / len(columns)) * size[:, 0]
    pairs = zip(centres.tolist(), spreads.tolist(), strict=True)
    return tuple(Transform(centre, 1 / spread if spread else 0.0) for centre, spread in pairs)


def bent(values: Floats, origin: float, knee: float) -> Transform:
    """The transform with this origin and knee that standardises these values."""
    bend = Transform(origin=origin, knee=knee)
    (standard,) = standardising(bend.forward(values)[:, None])
    return replace(bend, centre=standard.centre, gain=standard.gain)
