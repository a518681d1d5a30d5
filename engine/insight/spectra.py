"""A fit's rows drawn as spectra, coloured by the target."""

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.figures.figure import Axis, Figure, Line
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.preparing.baselines import without_baseline
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.preparation import Preparation
from svr_lab.engine.svr.spectrum import Correction, Spectrum
from svr_lab.engine.wording import number

LOW_TO_HIGH: tuple[Tone, ...] = ("blue", "sky", "green", "orange", "red")
FEWEST_DRAWN, MOST_DRAWN, MOST_POINTS = 10, 60, 12_000


def channels_of(fit: Fit) -> tuple[int, ...]:
    spectrum = fit.model.plan.preparation.spectrum
    return spectrum.channels if spectrum else ()


def feature_owners(fit: Fit) -> Ints:
    """The input that each feature comes from, where a spectrum goes by its first channel."""
    owners, channels = np.array(fit.model.plan.owners), channels_of(fit)
    return np.where(np.isin(owners, channels), channels[0], owners) if channels else owners


def input_names(fit: Fit) -> dict[int, str]:
    """The inputs by index, where a spectrum is one input and goes by its first channel."""
    channels, names = channels_of(fit), {index: heading.name for index, heading in enumerate(fit.samples.inputs)}
    for index in channels[1:]:
        del names[index]
    return names | {channels[0]: "Spectrum"} if channels else names


def corrected_spectra(preparation: Preparation, spectrum: Spectrum, x: Floats) -> tuple[Floats, Floats]:
    """The positions, which a derivative lacks at the ends, and raw rows' filled and corrected values at them."""
    spectra = preparation.filled(x)[:, spectrum.channels]
    if (components := spectrum.components) is None:
        return spectrum.positions, spectra
    margin = components.correction.window // 2
    values = without_baseline(spectra, components.correction) / components.sizes(spectra)
    return spectrum.positions[margin : len(spectrum.positions) - margin], values


def spectra_figure(fit: Fit, corrected: bool = False) -> Figure:
    """Of rows that are spread evenly from the lowest target to the highest."""
    samples, preparation = fit.samples, fit.model.plan.preparation
    spectrum = preparation.spectrum
    assert spectrum is not None
    total = min(int(np.clip(MOST_POINTS // len(spectrum.channels), FEWEST_DRAWN, MOST_DRAWN)), len(samples))
    rows = np.argsort(samples.y, kind="stable")[np.linspace(0, len(samples) - 1, total).round().astype(int)]
    corrected = corrected and spectrum.components is not None and spectrum.components.correction != Correction()
    positions, values = spectrum.positions, samples.x[rows][:, spectrum.channels]
    if corrected:
        positions, values = corrected_spectra(preparation, spectrum, samples.x[rows])

    y, lines = samples.y[rows], []
    classes = np.searchsorted(y, y) * len(LOW_TO_HIGH) // total
    for place in np.unique(classes):
        own = classes == place
        ends = dict.fromkeys(number(end) for end in y[own][[0, -1]])
        broken = np.pad(values[own], ((0, 0), (0, 1)), constant_values=np.nan).ravel()
        along = np.tile(np.r_[positions, np.nan], own.sum())
        lines.append(Line(along, broken, width=1, label=" to ".join(ends), tone=LOW_TO_HIGH[place]))
    some = f"{total} of {len(samples):,} " if total < len(samples) else ""
    title = f"{some}{'corrected ' * corrected}spectra"
    unit = "" if corrected else samples.inputs[spectrum.channels[0]].unit
    signal = (
        "Corrected signal" if corrected else f"Signal ({unit})" if unit and unit != spectrum.axis.unit else "Signal"
    )
    return Figure(
        Axis(spectrum.axis.label), Axis(signal), tuple(lines), f"{title.capitalize()}, by {samples.target.label}"
    )
