"""The linear steps that rid spectra of a baseline: taking off a polynomial, and Savitzky–Golay derivatives."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svr_lab.engine.arrays import Floats
from svr_lab.engine.svr.spectrum import Baseline, Correction

POLYNOMIAL_TERMS: dict[Baseline, int] = {"none": 0, "offset": 1, "line": 2, "parabola": 3}
DERIVATIVES: dict[Baseline, int] = {"first derivative": 1, "second derivative": 2}


def without_baseline(spectra: Floats, correction: Correction) -> Floats:
    """A derivative is given only where its whole window fits, so it lacks half a window at each end."""
    if correction.baseline in DERIVATIVES:
        return _filtered(spectra, _savitzky_golay(correction))
    powers = np.vander(np.linspace(-1, 1, spectra.shape[1]), POLYNOMIAL_TERMS[correction.baseline])
    basis = np.linalg.qr(powers)[0]
    return spectra - spectra @ basis @ basis.T


def on_raw_channels(directions: Floats, correction: Correction) -> Floats:
    """The columns that give of raw spectra what these columns give of spectra without their baseline."""
    if correction.baseline not in DERIVATIVES or not directions.size:
        margin = max(correction.window - 1, 0)
        return np.zeros((len(directions) + margin, 0)) if margin else without_baseline(directions.T, correction).T
    padded = np.pad(directions.T, ((0, 0), (correction.window - 1,) * 2))
    return _filtered(padded, _savitzky_golay(correction)[::-1]).T


def _savitzky_golay(correction: Correction) -> Floats:
    """The weights that give the derivative, at a window's middle, of the parabola that fits it best."""
    order, places = DERIVATIVES[correction.baseline], np.arange(correction.window) - correction.window // 2
    return np.linalg.pinv(np.vander(places, 3, increasing=True))[order] * math.factorial(order)


def _filtered(spectra: Floats, weights: Floats) -> Floats:
    return np.einsum("ijk,k->ij", sliding_window_view(spectra, len(weights), axis=1), weights)
