"""Inputs that are the ordered channels of one spectrum, and the few numbers that a fit sees of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.table import Heading

# What is taken off each spectrum by least squares, or the Savitzky–Golay derivative that is taken of it.
Baseline = Literal["none", "offset", "line", "parabola", "first derivative", "second derivative"]
# What it is then divided by: its regression on the mean spectrum, or its own length.
Scatter = Literal["none", "MSC", "SNV"]
# A typical spectrum's size is 1, so this only keeps a blank one from dividing by zero.
LEAST_SIZE = 1e-6
FEWEST_DECLARED = 5


@dataclass(frozen=True)
class Correction:
    """`window` is the number of channels that a derivative spans."""

    baseline: Baseline = "none"
    window: int = 0
    scatter: Scatter = "none"


@dataclass(frozen=True, eq=False)
class Components:
    """Principal components of the corrected spectra, or blends of them: x · directions / |x · sizing| − centre.

    The baseline's step is linear, so both matrices hold it already. With no columns in `sizing`, nothing is divided.
    """

    correction: Correction
    directions: Floats
    sizing: Floats
    centre: Floats

    def __len__(self) -> int:
        return len(self.centre)

    def sizes(self, spectra: Floats) -> Floats:
        if not self.sizing.shape[1]:
            return np.ones((len(spectra), 1))
        return np.maximum(np.linalg.norm(spectra @ self.sizing, axis=1, keepdims=True), LEAST_SIZE)

    def of(self, spectra: Floats) -> Floats:
        return spectra @ self.directions / self.sizes(spectra) - self.centre


@dataclass(frozen=True, eq=False)
class Spectrum:
    """`channels` are inputs, which lie at `positions` along the `axis`. Without `components`, a fit sees each."""

    channels: tuple[int, ...]
    positions: Floats
    axis: Heading
    components: Components | None = None
