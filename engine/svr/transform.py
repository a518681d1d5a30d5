"""The invertible map from a column's own units to the scale on which the SVR works."""

import math
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats


@dataclass(frozen=True)
class Transform:
    """z = (u − centre) · gain, where u is the value itself or, if warped, asinh((value − origin) / knee).

    The warp is linear within a knee of its origin and logarithmic beyond, and is defined everywhere.
    A gain of 0 drops an input.
    """

    centre: float = 0.0
    gain: float = 1.0
    origin: float = 0.0
    knee: float | None = None

    def forward(self, values: Floats) -> Floats:
        if self.knee is not None:
            values = np.arcsinh((values - self.origin) / self.knee)
        return (values - self.centre) * self.gain

    def backward(self, scaled: Floats) -> Floats:
        values = scaled / self.gain + self.centre
        return values if self.knee is None else self.origin + self.knee * np.sinh(values)

    @property
    def step(self) -> float:
        """The length of one scaled unit in the column's own units, at the centre."""
        return (1.0 if self.knee is None else self.knee * math.cosh(self.centre)) / self.gain
