import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.expression import S, X, Z, exp, sinpi, square, symbol
from svr_lab.engine.kernels.kernel import FeatureMap, Term
from svr_lab.engine.kernels.rbf import RBF

# The kernel is sampled at so many places in a turn. Harmonics below this share of its peak are rounding.
PLACES, ROUNDING = 1024, 1e-15


@dataclass(frozen=True)
class Periodic(Term):
    """exp(−γ Σ sin²(π (x − z) / period)). A larger γ allows a cycle with sharper detail."""

    name, label = "periodic", "Periodic"
    pair, profile = square(sinpi((X - Z) * (1 / symbol("period")))), exp(-S)
    stationary, rough = True, False
    separates = True
    tunable = {"period": 0.1}  # noqa: RUF012

    gamma: float = 1.0
    period: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.period < math.inf:
            raise ValueError("the periodic kernel's period must be above 0")

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return inputs == 1

    def feature_maps(self, seen: Floats, most: int) -> list[FeatureMap] | None:
        """Its Fourier series."""
        turn = np.arange(PLACES)[:, None] * self.period / PLACES
        sizes = np.fft.rfft(replace(self, columns=()).matrix(turn, turn[:1])[:, 0]).real / PLACES
        count = int(np.argmax(sizes < ROUNDING * self.amplitude))
        if not 0 < count <= most / 2:
            return None
        waves = [(0, 0.0), *((harmonic, phase) for harmonic in range(1, count) for phase in (0.0, 0.25))]
        return [partial(_wave, math.sqrt(sizes[k] * (2 if k else 1)), k / self.period, phase) for k, phase in waves]

    def embedded(self, x: Floats) -> tuple[Term, Floats]:
        """sin²(π d) is a quarter of the squared distance between two points that are d of a turn apart on a circle."""
        inputs = x.shape[1]
        turns, sizes = x[:, self.indices(inputs)] / self.period, np.sqrt(self.weights(inputs)) / 2
        circle = np.hstack([_wave(1.0, 1.0, phase, turns) * sizes for phase in (0.0, 0.25)])
        return RBF(columns=tuple(range(inputs, inputs + circle.shape[1])), amplitude=self.amplitude), circle


def _wave(size: float, frequency: float, phase: float, x: Floats) -> Floats:
    turns = x * frequency + phase
    return size * np.cos(2 * np.pi * (turns - np.rint(turns)))
