"""Choosing a spectrum's correction and its number of principal components, by cross-validation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, thin
from svr_lab.engine.data.folds import split
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.noise.wild_values import beyond_gap
from svr_lab.engine.preparing.baselines import DERIVATIVES, POLYNOMIAL_TERMS, on_raw_channels, without_baseline
from svr_lab.engine.preparing.quick_errors import QuickErrors
from svr_lab.engine.preparing.recording import EVERY_CHANNEL, correction_name
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.encoding import encode, one_hot
from svr_lab.engine.svr.record import Decision, Trial, decided
from svr_lab.engine.svr.spectrum import LEAST_SIZE, Components, Correction, Spectrum
from svr_lab.engine.svr.transform import standardising, transformed

FEWEST_ROWS, MOST_ROWS, KERNEL_ROWS = 8, 1000, 300
FOLDS = 10
MOST_COMPONENTS, FEWEST_COMPONENTS = 40, 2
# The fit can weigh each component, so a few to spare cost it less than one too few.
SPARE_COMPONENTS = 3
MOST_OTHER_FEATURES = 12
# Windows in channels, which are widened for a spectrum of more than so many.
WINDOWS, CHANNELS_FOR_WINDOWS = (7, 15, 31), 400
FINALISTS = 5
# A spectrum's size is wild if its logarithm lies so many median deviations out, and it is off by at least this factor.
WILD_SIZE, LEAST_WILD_FACTOR = 9.0, 4.0
# The share by which every channel must beat the components, and a correction none. On few rows chance gives more.
MARGIN, CHANCE_MARGIN = 0.03, 0.6
# Below so many rows a blend of all components has the benefit of the doubt, and above it a choice of the first.
EVEN_ROWS, BLEND_LEANING = 80, 0.4
# Below this share of the first, a direction is rounding.
LEAST_SPREAD = 1e-7


@dataclass(frozen=True, eq=False)
class _Candidate:
    """`directions` and `sizing` apply to spectra without their baseline. `scores` are standardised from `spreads`."""

    correction: Correction
    directions: Floats
    sizing: Floats
    centre: Floats
    scores: Floats
    spreads: Floats
    is_blend: bool = False

    def first(self, count: int) -> "_Candidate":
        return self._turned(np.eye(len(self.centre))[:, :count])

    def blended(self) -> "_Candidate":
        """All components at their own sizes, mixed evenly by a cosine transform, so that standardising keeps those.

        A line through these is ridge regression on the spectrum, which few rows serve better than a choice of some.
        """
        places = np.arange(len(self.centre)) + 0.5
        mixing = np.cos(np.pi * np.outer(places, places) / len(places)) * 2**0.5
        return replace(self._turned(self.spreads[:, None] / np.linalg.norm(self.spreads) * mixing), is_blend=True)

    def _turned(self, by: Floats) -> "_Candidate":
        return replace(self, directions=self.directions @ by, centre=self.centre @ by, scores=self.scores @ by)


def corrected(samples: Samples, spectrum: Spectrum, seed: int, progress: Progress) -> tuple[Spectrum, Decision | None]:
    """The samples must be complete. Too few rows, or flat ones, leave the channels as they are."""
    usable = np.flatnonzero(samples.measured & ~beyond_gap(samples.y))
    samples = samples.take(usable[thin(len(usable), MOST_ROWS, seed)])
    samples = samples.take(_ordinary_spectra(samples.x[:, spectrum.channels]))
    spectra = samples.x[:, spectrum.channels]
    if len(samples) < FEWEST_ROWS or not np.ptp(samples.y) or not np.ptp(spectra, axis=0).any():
        return spectrum, None
    if samples.specimens and len(samples.specimens) < 3:
        return spectrum, None
    size, spread = float(np.abs(spectra).max()), float(np.ptp(samples.y))
    spectra, others = spectra / size, _other_inputs(samples, spectrum)
    samples = replace(samples, y=(samples.y - samples.y[0]) / spread)

    finalists, entered = _finalists(samples, spectra, others, seed, progress)
    some = thin(len(samples), KERNEL_ROWS, seed)
    judge = _judge(samples.take(some), seed)

    def error_of(columns: Floats) -> float:
        progress.check()
        return judge.of_kernel(np.column_stack([others, columns])[some]) * spread

    results = [_best_reduction(*each, error_of, len(some)) for each in finalists]
    error, best = min(results, key=lambda result: result[0])
    if error * (1 + max(MARGIN, CHANCE_MARGIN / len(some) ** 0.5)) >= results[0][0]:
        error, best = results[0]
    whole = error_of(_standardised(spectra))
    trials = (Trial(EVERY_CHANNEL, whole), *(Trial(correction_name(each.correction), own) for own, each in results))
    decision = decided("correction", EVERY_CHANNEL, "won", corrections=entered - 1, blend=best.is_blend)
    if whole * (1 + MARGIN) < error:
        return spectrum, replace(decision, trials=trials)
    decision = replace(decision, chosen=correction_name(best.correction), trials=trials)
    return replace(spectrum, components=_components(best, size)), decision


def _finalists(
    samples: Samples, spectra: Floats, others: Floats, seed: int, progress: Progress
) -> tuple[list[tuple[_Candidate, int]], int]:
    """No correction, and those that serve a line best, each with the components that it takes; and how many entered."""
    judge, entrants, most = _judge(samples, seed), [], max(len(samples) // 3, FEWEST_COMPONENTS)
    for candidate in _candidates(spectra, progress):
        errors = judge.of_lines(np.column_stack([others, candidate.scores[:, :most]]))[others.shape[1] :]
        entrants.append((float(errors.min()), candidate, int(np.argmax(errors <= (1 + MARGIN) * errors.min())) + 1))
    plain, *rest = entrants
    return [each[1:] for each in (plain, *sorted(rest, key=lambda each: each[0])[:FINALISTS])], len(entrants)


def _best_reduction(
    candidate: _Candidate, straight: int, error_of: Callable[[Floats], float], rows: int
) -> tuple[float, _Candidate]:
    """What takes a line `straight` components, a curve often gets from fewer."""
    counts = {max(round(straight * share), FEWEST_COMPONENTS) for share in (0.3, 0.55, 1)}
    error, count = min((error_of(candidate.scores[:, :count]), count) for count in counts)
    blend = candidate.blended()
    if (blend_error := error_of(blend.scores)) < error * (EVEN_ROWS / rows) ** BLEND_LEANING:
        return blend_error, blend
    return error, candidate.first(count + SPARE_COMPONENTS)


def _ordinary_spectra(spectra: Floats) -> Ints:
    """A blank scan, or one with a huge spike, would take a component for itself and rule out every division."""
    sizes = np.log(np.ptp(spectra, axis=1) + 1e-300)
    distances = np.abs(sizes - np.median(sizes))
    return np.flatnonzero(distances <= max(WILD_SIZE * np.median(distances), np.log(LEAST_WILD_FACTOR)))


def _judge(samples: Samples, seed: int) -> QuickErrors:
    weights = np.ones(len(samples)) if samples.weights is None else samples.weights
    if samples.errors is not None:
        weights = (np.median(samples.errors) / samples.errors) ** 2
    return QuickErrors(samples.y, weights, split(samples, FOLDS, seed))


def _standardised(columns: Floats) -> Floats:
    return transformed(columns, standardising(columns))


def _other_inputs(samples: Samples, spectrum: Spectrum) -> Floats:
    """The few features beside the spectrum that go most with the target."""
    channels = set(spectrum.channels)
    if not (features := [each for each in one_hot(samples.inputs) if each.input not in channels]):
        return np.zeros((len(samples), 0))
    z = _standardised(encode(features, samples.x))
    order = np.argsort(-np.abs((samples.y - samples.y.mean()) @ z), kind="stable")
    return z[:, order[: min(MOST_OTHER_FEATURES, len(samples) // 8)]]


def _baseline_steps(channels: int) -> Iterator[Correction]:
    yield from (Correction(name) for name, terms in POLYNOMIAL_TERMS.items() if 4 * terms <= channels)
    stretch = max(channels // CHANNELS_FOR_WINDOWS, 1)
    for window in ((window - 1) * stretch + 1 for window in WINDOWS):
        yield from (Correction(name, window) for name in DERIVATIVES if 3 * window <= channels)


def _candidates(spectra: Floats, progress: Progress) -> Iterator[_Candidate]:
    """The first has no correction. Each baseline step needs one decomposition, in which the rest is cheap."""
    for step in _baseline_steps(spectra.shape[1]):
        progress.check()
        levelled = without_baseline(spectra, step)
        if step.baseline != "none" and np.abs(levelled).max() < LEAST_SPREAD:
            continue
        basis = _leading_directions(levelled, MOST_COMPONENTS + 5)
        rows = levelled @ basis
        sizings = {"none": np.zeros((basis.shape[1], 0)), "MSC": rows.mean(axis=0)[:, None], "SNV": np.eye(len(rows.T))}
        for scatter in ("none", "MSC", "SNV"):
            sizing = sizings[scatter]
            sizes = np.linalg.norm(rows @ sizing, axis=1, keepdims=True) if sizing.size else np.ones((len(rows), 1))
            if not (typical := float(np.median(sizes))) > LEAST_SPREAD**2:
                continue
            scaled = rows / np.maximum(sizes / typical, LEAST_SIZE)
            _, spreads, turned = np.linalg.svd(scaled - (centre := scaled.mean(axis=0)), full_matrices=False)
            kept = min(MOST_COMPONENTS, int((spreads > LEAST_SPREAD * np.linalg.norm(scaled)).sum()))
            if kept or (step.baseline, scatter) == ("none", "none"):
                whitening = turned[: max(kept, 1)].T / np.maximum(spreads[: max(kept, 1)], 1e-100) * len(rows) ** 0.5
                parts = basis @ whitening, basis @ sizing / typical, centre @ whitening, (scaled - centre) @ whitening
                yield _Candidate(replace(step, scatter=scatter), *parts, np.maximum(spreads[: max(kept, 1)], 1e-100))


def _leading_directions(rows: Floats, count: int) -> Floats:
    """An orthonormal basis that holds most of the rows, by Halko, Martinsson and Tropp's randomised range finder."""
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], min(count, *rows.shape)))
    for _ in range(2):
        basis = np.linalg.qr(rows.T @ np.linalg.qr(rows @ basis)[0])[0]
    return basis


def _components(candidate: _Candidate, size: float) -> Components:
    correction, parts = candidate.correction, (candidate.directions, candidate.sizing)
    directions, sizing = (np.ascontiguousarray(on_raw_channels(part, correction)) / size for part in parts)
    return Components(correction, directions, sizing, candidate.centre)
