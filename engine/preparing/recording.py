"""The record of how the rows were prepared, and that record in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.preparation import Preparation
from svr_lab.engine.svr.record import Decision, Record, decided
from svr_lab.engine.svr.spectrum import Correction, Spectrum
from svr_lab.engine.wording import count, listed, number

MOST_NAMED = 4
EVERY_CHANNEL, NO_CORRECTION = "every channel as it is", "no correction"
_NAMES = {
    ("none", "none"): NO_CORRECTION,
    ("offset", "SNV"): "standard normal variate (SNV)",
    ("offset", "MSC"): "multiplicative scatter correction (MSC)",
    ("line", "MSC"): "extended MSC with a straight baseline",
    ("parabola", "MSC"): "extended MSC with a parabolic baseline",
}
_BASELINES = {"none": "", "offset": "a constant", "line": "a straight", "parabola": "a parabolic"}
_SCATTERS = {"none": "", "MSC": "scaling to the mean spectrum", "SNV": "scaling to unit length"}


def correction_name(correction: Correction) -> str:
    if correction.window:
        step = f"a Savitzky–Golay {correction.baseline} over {correction.window} channels"
    else:
        step = _BASELINES[correction.baseline] and f"removal of {_BASELINES[correction.baseline]} baseline"
    steps = " followed by ".join(filter(None, (step, _SCATTERS[correction.scatter])))
    return _NAMES.get((correction.baseline, correction.scatter), steps)


def spectrum_decision(samples: Samples, spectrum: Spectrum, declared: bool) -> Decision:
    ends = tuple(samples.inputs[spectrum.channels[end]].name for end in (0, -1))
    figures = {"channels": len(spectrum.channels), "components": len(spectrum.components or ())}
    return decided("spectrum", "channels", "given" if declared else "measured", ends, **figures)


def gap_decisions(samples: Samples, preparation: Preparation) -> Iterator[Decision]:
    def named(indices: Sequence[int]) -> tuple[str, ...]:
        return tuple(samples.inputs[index].name for index in indices)

    columns = preparation.filling.columns if preparation.filling else ()
    if (empty := np.isnan(samples.x[:, columns])).any():
        gappy, ratios = empty.any(axis=1), preparation.noise_ratios(samples.x)
        yield decided(
            "empty numbers",
            "filled",
            "measured",
            named([columns[place] for place in np.flatnonzero(empty.any(axis=0))]),
            cells=empty.sum(),
            rows=gappy.sum(),
            ratio=0.0 if ratios is None else ratios[gappy].max(),
        )
    if preparation.marked:
        yield decided("gap markers", "marked", "measured", named(preparation.marked))
    if with_empty := [each.input for each in preparation.categories if each.has_empty]:
        yield decided("empty categories", "a level", "measured", named(with_empty))


def spectrum_reasons(record: Record) -> Iterator[str]:
    if not (spectrum := record.about("spectrum")):
        return
    first, last = spectrum.subjects
    opening, verb = ("As you asked, the", "are") if spectrum.basis == "given" else ("The", "look like")
    inputs = count(int(spectrum["channels"]), "input")
    yield f"{opening} {inputs} from “{first}” to “{last}” {verb} the channels of a spectrum."
    if not (correction := record.about("correction")):
        return
    errors = {trial.name: trial.error for trial in correction.trials}
    tried, components = int(correction["corrections"]), count(int(spectrum["components"]), "principal component")
    components = f"a blend of {components}" if correction["blend"] else components
    if correction.chosen == EVERY_CHANNEL:
        yield "The fit sees every channel as it is, which predicted left-out rows better than principal components."
    elif correction.chosen == NO_CORRECTION:
        yield f"None of {tried} corrections clearly beat the plain spectra, of which the fit sees {components}."
    else:
        yield (
            f"Of {tried} corrections, {correction.chosen} did best on left-out rows, with "
            f"{errors[correction.chosen] / errors[NO_CORRECTION]:.0%} of the error without one. "
            f"The fit sees {components}."
        )


def gap_reasons(record: Record) -> Iterator[str]:
    if filled := record.about("empty numbers"):
        cells, rows = count(int(filled["cells"]), "empty cell"), count(int(filled["rows"]), "row")
        verb = "was" if filled["cells"] == 1 else "were"
        noisier = ""
        if filled["ratio"] >= 1.05:
            noisier = f" Such rows count as up to {number(filled['ratio'], digits=2)} times as noisy as complete ones."
        yield f"{cells} in {rows} {verb} filled from the other inputs.{noisier}"
    if markers := record.about("gap markers"):
        yield f"Rows that lack {_names(markers)} differ from the rest, so the fit is told where a cell was empty."
    if levels := record.about("empty categories"):
        yield f"An empty cell of {_names(levels)} counts as a level of its own."


def _names(decision: Decision) -> str:
    return listed([f"“{name}”" for name in decision.subjects], MOST_NAMED)
