"""The report's plots, made by the builders that the window uses."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.fit_figures import Shown, fit_figures, predicted_against_measured
from svr_lab.engine.insight.future import future_of
from svr_lab.engine.insight.importance import Importance, band_figure, importance_figure, input_importance
from svr_lab.engine.insight.residual_checks import quantile_figure
from svr_lab.engine.insight.spectra import channels_of, input_names, spectra_figure
from svr_lab.engine.insight.styled_rows import styled
from svr_lab.engine.insight.term_figures import term_figures
from svr_lab.engine.insight.tube import tube_of
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.figures.saved_styling import saved_styling
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.report.blocks import Picture
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.theory.figures import efficiency_figure
from svr_lab.engine.validation.result import Result

TUBE_CAVEAT = "The ε-tube is where errors cost nothing; it is not an interval."


def pictures(result: Result, project: Project, progress: Progress) -> list[Picture]:
    """The one that best sums up the fit comes first."""
    fit, validation, dataset = result.fit, result.validation, project.dataset
    several = len(fit.samples.inputs) > 1
    importance = input_importance(fit, result.settings.seed, progress.part(0, 0.8)) if several else None
    along = importance.ranking()[0] if importance else 0
    shown = replace(Shown.usual(dataset), along=along, interval=True)
    caveat = f" {TUBE_CAVEAT}" if shown.tube else ""
    progress.report(0.8, "Drawing")
    figures, name = fit_figures(result, dataset, shown), fit.samples.inputs[along].name

    def as_styled(plot: str, caption: str, height: float = Picture.height) -> Picture:
        styling = saved_styling(project.presentation, figures, plot)
        return _picture(styled(getattr(figures, plot), styling, dataset), caption, height, styling.title)

    made = (
        [as_styled("agreement", "The model's predictions for the rows that it was fitted to.", 90)] if several else []
    )
    if importance and channels_of(fit):
        made += _spectrum_pictures(fit, importance)
        name = "the fitted value" if along in channels_of(fit) else name
    elif importance:
        caption = f"The fit along {name}, the other inputs at typical values.{caveat}"
        made += [_bars(fit, importance), as_styled("curve", caption, 80)]
    else:
        made.append(as_styled("curve", f"The fit.{caveat}", 100))
    made += [*_forecast(result, dataset), *_terms(result, progress)]
    made.append(as_styled("residuals", f"Measured minus fitted, against {name}.", 60))
    if validation and np.isfinite(validation.held_out).any():
        figures = replace(figures, held_out=predicted_against_measured(fit, validation.held_out))
        made.append(as_styled("held_out", "Each row as predicted by a fit that had not seen it."))
    made += _noise(result)
    return [replace(each, caption=f"Figure {number}. {each.caption}") for number, each in enumerate(made, 1)]


def _picture(figure: Figure, caption: str, height: float = Picture.height, title: str | None = None) -> Picture:
    """The caption takes the place of any title but the user's."""
    return Picture(replace(figure, title=title or ""), caption, height)


def _noise(result: Result) -> list[Picture]:
    if (tube := tube_of(result, result.settings)).lopsided:
        return [_picture(quantile_figure(result), "Q–Q plot. The noise is lopsided, so its errors leave the line.")]
    if tube.tau is None:
        return []
    efficiency = efficiency_figure(tube.noise, tube.slack, tube.tau)
    return [
        _picture(quantile_figure(result), "Q–Q plot. Errors that follow the noise model lie on the line."),
        _picture(efficiency, f"How well each tube width uses the data under {tube.noise.label} noise.", 60),
    ]


def _forecast(result: Result, dataset: Dataset) -> list[Picture]:
    if (future := future_of(result.fit)) is None:
        return []
    shown = Shown(future.input, tube=False, support=False, slacks=False, ahead=future.usual)
    others = ", the other inputs at typical values" if len(result.fit.samples.inputs) > 1 else ""
    caption = f"The forecast for {future.horizons[future.usual]} past the last row{others}."
    return [_picture(fit_figures(result, dataset, shown).curve, caption, 80)]


def _terms(result: Result, progress: Progress) -> list[Picture]:
    if (terms := term_figures(result, progress)) is None:
        return []
    first, *others = terms.plots
    made = [_picture(first, f"{first.title}. {terms.caption}", 50)]
    made += [_picture(plot, f"{plot.title}, on the same scale.", 50) for plot in others]
    return [*made, _picture(terms.sizes, f"{terms.sizes.title}, by standard deviation.")] if terms.sizes else made


def _spectrum_pictures(fit: Fit, importance: Importance) -> Iterator[Picture]:
    raw, corrected = spectra_figure(fit), spectra_figure(fit, corrected=True)
    for figure in (raw, corrected) if corrected.title != raw.title else (raw,):
        yield _picture(figure, f"{figure.title}.", 80)
    if bands := band_figure(fit, importance):
        yield _picture(bands, f"{bands.title}. A band moves together with what goes with it in the data.", 70)
    if len(input_names(fit)) > 1:
        yield _bars(fit, importance)


def _bars(fit: Fit, importance: Importance) -> Picture:
    bars = importance_figure(fit, importance)
    return _picture(bars, f"{bars.title}. A bar shows how far that input moves the prediction.")
