"""The methods paragraph's sentences on spectra and empty cells, from the search's record."""

from collections.abc import Iterator

from svr_lab.engine.preparing.recording import EVERY_CHANNEL, NO_CORRECTION
from svr_lab.engine.svr.record import Record
from svr_lab.engine.wording import count, listed

MOST_NAMED = 6


def preparation_sentences(record: Record) -> Iterator[str]:
    if filled := record.about("empty numbers"):
        yield (
            f"Missing inputs ({count(int(filled['cells']), 'cell')} in {count(int(filled['rows']), 'observation')}) "
            "were imputed by their conditional means in a Gaussian factor model of the inputs alone, which was "
            "estimated afresh within each validation fold."
        )
        if filled["ratio"]:
            yield "Incomplete observations were down-weighted by the variance that imputation adds."
    if markers := record.about("gap markers"):
        yield f"A missingness indicator was added for {listed(markers.subjects, MOST_NAMED)}."
    if levels := record.about("empty categories"):
        yield f"A missing value of {listed(levels.subjects, MOST_NAMED)} was treated as a level of its own."
    spectrum, correction = record.about("spectrum"), record.about("correction")
    if spectrum and correction and correction.chosen != EVERY_CHANNEL:
        treated = "left uncorrected" if correction.chosen == NO_CORRECTION else f"treated by {correction.chosen}"
        sized = ", which kept their relative variances" if correction["blend"] else ""
        yield (
            f"The spectra ({int(spectrum['channels']):,} channels) were {treated} and reduced to "
            f"{count(int(spectrum['components']), 'principal component')}{sized}; these choices were made among "
            f"{int(correction['corrections']) + 1} pretreatments by an inner cross-validation."
        )
