"""Where a series may have a cycle: its periodogram, on any times, against the noise at neighbouring frequencies."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats

FEWEST_CYCLES = 2.5
# Frequencies for each one that the span can resolve, and places on the transform's grid for each step in time.
OVERSAMPLING, PLACES_IN_A_STEP = 8, 6
QUICK_TRANSFORM, LONGEST_TRANSFORM = 2**16, 2**22
# The noise at a frequency is measured from this factor below it to as far above, and over at least so many others.
BAND, FEWEST_IN_A_BAND = 1.6, 10
HARMONICS = 6
# A cycle that changes slowly spreads over this share of its frequency.
SIDEBAND = 0.01
# A harmonic of a cycle is taken to be as likely absent as so many times stronger than the noise.
USUAL_STRENGTH = 5.0


@dataclass(frozen=True, eq=False)
class Periodogram:
    """`strengths` are powers over the noise's, at multiples of `spacing`.

    Without a cycle each is exponential, of mean 1. The noise may be red, so a trend or a random walk shows no peak.
    """

    strengths: Floats
    spacing: float
    span: float

    @staticmethod
    def of(times: Floats, values: Floats, step: float) -> Periodogram:
        span = float(np.ptp(times))
        wanted = max(min(span / step * OVERSAMPLING * PLACES_IN_A_STEP, QUICK_TRANSFORM), span / step * OVERSAMPLING)
        size = min(2 ** math.ceil(math.log2(wanted)), LONGEST_TRANSFORM)
        oversampling = max(min(OVERSAMPLING, size * step / span / 3), 2.0)
        width = span * oversampling / size
        binned = np.bincount(np.rint((times - times.min()) / width).astype(int), values - values.mean())
        spacing = 1 / (span * oversampling)
        powers = np.abs(np.fft.rfft(binned, size)[: round(0.5 / step / spacing) + 2]) ** 2
        return Periodogram(powers / _background(powers, oversampling), spacing, span)

    @property
    def resolved(self) -> float:
        """How many independent frequencies it holds."""
        return len(self.strengths) * self.spacing * self.span

    def strongest(self, known: Sequence[float]) -> tuple[float, float]:
        """The period and the strength of the highest peak that is no harmonic of a `known` period."""
        frequencies = np.arange(len(self.strengths)) * self.spacing
        open_ = frequencies * self.span >= FEWEST_CYCLES
        for period in known:
            open_ &= np.abs(frequencies - np.rint(frequencies * period) / period) > max(
                1.5 / self.span, SIDEBAND / period
            )
        place = int(np.argmax(self.strengths * open_))
        return (1 / float(frequencies[place]), float(self.strengths[place])) if open_[place] else (math.inf, 0.0)

    def support(self, period: float) -> float:
        """The log of the odds that its first harmonics give a cycle of this period."""
        places = np.rint(np.arange(1, HARMONICS + 1) / period / self.spacing).astype(int)
        strengths = self.strengths[places[places < len(self.strengths)]]
        present = strengths * (1 - 1 / USUAL_STRENGTH) - math.log(USUAL_STRENGTH)
        return float(np.sum(np.logaddexp(present, 0) - math.log(2)))


def _background(powers: Floats, oversampling: float) -> Floats:
    """From medians, which the peaks themselves hardly raise."""
    centres, reach = np.geomspace(oversampling, len(powers), 24), FEWEST_IN_A_BAND * oversampling / 2
    lows = np.maximum(np.minimum(centres / BAND, centres - reach), oversampling / 2).astype(int)
    highs = np.maximum(centres * BAND, centres + reach).astype(int)
    medians = [np.median(powers[low : high : (high - low) // 2000 + 1]) for low, high in zip(lows, highs, strict=True)]
    logs = np.interp(np.log(np.arange(len(powers)) + 0.5), np.log(centres), np.log(np.array(medians) + 1e-300))
    return np.exp(logs) / math.log(2)
