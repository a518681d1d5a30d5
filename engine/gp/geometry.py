"""The numbers that the evidence tunes: a ridge, a shared scale, and a scale and a warp for each feature."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.solvers.kernels import KernelName
from svr_lab.engine.svr.transform import Transform

RIDGE, SHARED = 0, 1
# The parameters after those two come in three runs, each with an entry for every feature.
SCALES, KNEES, ORIGINS = range(3)


@dataclass(frozen=True, eq=False)
class Geometry:
    """`values` are logarithms, but for the origins, and apply to standardised features.

    Those marked `free` are tuned. All have a normal prior of this `mean` and `precision`, and a feature is warped
    if its knee has one.
    """

    kernel: KernelName
    values: Floats
    free: Bools
    mean: Floats
    precision: Floats

    @staticmethod
    def shared(kernel: KernelName, features: int, scale: float, ridge: float, usual_scale: float) -> Geometry:
        values, mean, precision = np.zeros((3, 2 + 3 * features))
        values[:2] = math.log(ridge), math.log(scale)
        mean[:2], precision[:2] = (-4, math.log(usual_scale)), (1 / 8**2, 1 / 2.5**2)
        return Geometry(kernel, values, np.arange(len(values)) < 2, mean, precision)

    def run(self, which: int) -> Floats:
        return self.values[2:].reshape(3, -1)[which]

    @property
    def warped(self) -> Ints:
        return np.flatnonzero(self.precision[2:].reshape(3, -1)[KNEES])

    @property
    def ridge(self) -> float:
        return math.exp(self.values[RIDGE])

    @property
    def scales(self) -> Floats:
        return np.exp(self.values[SHARED] + self.run(SCALES))

    @property
    def typical_scale(self) -> float:
        return math.sqrt(np.mean(self.scales**2))

    def with_value(self, index: int, value: float, free: bool = True) -> Geometry:
        values, frees = self.values.copy(), self.free.copy()
        values[index], frees[index] = value, free
        return replace(self, values=values, free=frees)

    def with_inputs_fixed(self) -> Geometry:
        return replace(self, free=self.free & (np.arange(len(self.free)) < 2))

    def freeing(self, which: int, features: Ints, start: Floats | float, spread: float) -> Geometry:
        """With this run opened for some features, under a prior centred on `start`. A spread of 0 only sets them."""
        places = 2 + which * len(self.run(which)) + features
        values, free, mean, precision = self.values.copy(), self.free.copy(), self.mean.copy(), self.precision.copy()
        values[places] = mean[places] = start
        if spread:
            free[places], precision[places] = True, 1 / spread**2
        return Geometry(self.kernel, values, free, mean, precision)

    def apply(self, columns: Floats) -> tuple[Floats, Ints, Floats]:
        """The features as the kernel sees them; and for each free parameter of a feature, which it moves and how."""
        scales, free = self.scales[:, None], self.free[2:].reshape(3, -1)
        z, warped = columns * scales, self.warped
        warp_moves = []
        if len(warped):
            stretched, knees = self._stretch(columns)
            bent = np.arcsinh(stretched)
            bent -= bent.mean(axis=1, keepdims=True)
            spread = np.sqrt(np.mean(bent**2, axis=1, keepdims=True))
            bent /= spread
            z[warped] = bent * scales[warped]
            slope = -scales[warped] / (spread * np.sqrt(1 + stretched**2))
            for move, used in ((slope * stretched, free[KNEES]), (slope / knees, free[ORIGINS])):
                # The warped feature is standardised again, which takes back the part of a move that only stretches it.
                warp_moves.append((move - bent * np.mean(bent * move, axis=1, keepdims=True))[used[warped]])
        return z, np.nonzero(free)[1].copy(), np.concatenate([z[free[SCALES]], *warp_moves])

    def transforms(self, columns: Floats, standard: list[Transform]) -> list[Transform]:
        """What `apply` does, over `typical_scale`, for the raw features that `standard` made into these columns."""
        own = np.exp(self.run(SCALES))
        gains = (own / math.sqrt(np.mean(own**2))).tolist()
        made = [replace(plain, gain=plain.gain * gain) for plain, gain in zip(standard, gains, strict=True)]
        stretched, knees = self._stretch(columns)
        for feature, bent, knee in zip(self.warped, np.arcsinh(stretched), knees[:, 0], strict=True):
            plain = standard[feature]
            origin = plain.centre + float(self.run(ORIGINS)[feature]) / plain.gain
            gain = gains[feature] / float(bent.std())
            made[feature] = Transform(float(bent.mean()), gain, origin, float(knee) / plain.gain)
        return made

    def _stretch(self, columns: Floats) -> tuple[Floats, Floats]:
        warped = self.warped
        knees = np.exp(self.run(KNEES)[warped, None])
        return (columns[warped] - self.run(ORIGINS)[warped, None]) / knees, knees
