"""The report's plots, made by the builders that the window uses."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.insight.fit_figures import Shown, fit_figures, predicted_against_measured
from svr_lab.engine.insight.future import future_of
from svr_lab.engine.insight.importance import Importance, band_figure, importance_figure, input_importance
from svr_lab.engine.insight.residual_checks import quantile_figure
from svr_lab.engine.insight.spectra import channels_of, input_names, spectra_figure
from svr_lab.engine.insight.term_figures import term_figures
from svr_lab.engine.insight.tube import tube_of
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.report.blocks import Picture
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.theory.figures import efficiency_figure
from svr_lab.engine.validation.result import Result

TUBE_CAVEAT = "The ε-tube is where errors cost nothing; it is not an interval."


def pictures(result: Result, dataset: Dataset, progress: Progress) -> list[Picture]:
    """The one that best sums up the fit comes first."""
    fit, validation = result.fit, result.validation
    importance = input_importance(fit, result.settings.seed, progress) if len(fit.samples.inputs) > 1 else None
    along = importance.ranking()[0] if importance else 0
    shown = replace(Shown.usual(dataset), along=along, interval=True)
    caveat = f" {TUBE_CAVEAT}" if shown.tube else ""
    figures, name = fit_figures(result, dataset, shown), fit.samples.inputs[along].name

    if importance and figures.agreement and channels_of(fit):
        made = [
            Picture(figures.agreement, "The model's predictions for the rows that it was fitted to.", 90),
            *_spectrum_pictures(fit, importance),
        ]
        name = "the fitted value" if along in channels_of(fit) else name
    elif importance and figures.agreement:
        made = [
            Picture(figures.agreement, "The model's predictions for the rows that it was fitted to.", 90),
            _bars(fit, importance),
            Picture(figures.curve, f"The fit along {name}, the other inputs at typical values.{caveat}", 80),
        ]
    else:
        made = [Picture(figures.curve, f"The fit.{caveat}", 100)]
    made += [*_forecast(result, dataset), *_terms(result, progress)]
    made.append(Picture(figures.residuals, f"Measured minus fitted, against {name}.", 60))
    if validation and np.isfinite(validation.held_out).any():
        held_out = predicted_against_measured(fit, validation.held_out)
        made.append(Picture(held_out, "Each row as predicted by a fit that had not seen it."))
    if (tube := tube_of(result, result.settings)).lopsided:
        made.append(Picture(quantile_figure(result), "Q–Q plot. The noise is lopsided, so its errors leave the line."))
    elif tube.tau is not None:
        efficiency = efficiency_figure(tube.noise, tube.slack, tube.tau)
        made += [
            Picture(quantile_figure(result), "Q–Q plot. Errors that follow the noise model lie on the line."),
            Picture(efficiency, f"How well each tube width uses the data under {tube.noise.label} noise.", 60),
        ]
    return [
        Picture(replace(each.figure, title=""), f"Figure {number}. {each.caption}", each.height)
        for number, each in enumerate(made, 1)
    ]


def _forecast(result: Result, dataset: Dataset) -> list[Picture]:
    if (future := future_of(result.fit)) is None:
        return []
    shown = Shown(future.input, tube=False, support=False, slacks=False, ahead=future.usual)
    others = ", the other inputs at typical values" if len(result.fit.samples.inputs) > 1 else ""
    caption = f"The forecast for {future.horizons[future.usual]} past the last row{others}."
    return [Picture(fit_figures(result, dataset, shown).curve, caption, 80)]


def _terms(result: Result, progress: Progress) -> list[Picture]:
    if (terms := term_figures(result, progress)) is None:
        return []
    first, *others = terms.plots
    made = [Picture(first, f"{first.title}. {terms.caption}", 50)]
    made += [Picture(plot, f"{plot.title}, on the same scale.", 50) for plot in others]
    return [*made, Picture(terms.sizes, f"{terms.sizes.title}, by standard deviation.")] if terms.sizes else made


def _spectrum_pictures(fit: Fit, importance: Importance) -> Iterator[Picture]:
    raw, corrected = spectra_figure(fit), spectra_figure(fit, corrected=True)
    for figure in (raw, corrected) if corrected.title != raw.title else (raw,):
        yield Picture(figure, f"{figure.title}.", 80)
    if bands := band_figure(fit, importance):
        yield Picture(bands, f"{bands.title}. A band moves together with what goes with it in the data.", 70)
    if len(input_names(fit)) > 1:
        yield _bars(fit, importance)


def _bars(fit: Fit, importance: Importance) -> Picture:
    bars = importance_figure(fit, importance)
    return Picture(bars, f"{bars.title}. A bar shows how far that input moves the prediction.")
