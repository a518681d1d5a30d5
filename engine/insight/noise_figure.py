"""A fit's errors over the noise model that it assumes."""

from dataclasses import replace

from svr_lab.engine.figures.figure import Figure, Line
from svr_lab.engine.insight.residual_checks import fair_predictions
from svr_lab.engine.insight.tube import Tube, levelled_errors
from svr_lab.engine.theory.figures import histogram_figure
from svr_lab.engine.validation.result import Result


def noise_figure(result: Result | None, tube: Tube) -> Figure | None:
    """None without a fit, or without noise. Lopsided noise has no model to draw."""
    if result is None or tube.tau is None:
        return None
    predictions, held_out = fair_predictions(result)
    errors = levelled_errors(result.fit, predictions) / tube.sigma
    figure = histogram_figure(tube.noise, errors, tube.tau, "held-out error/σ" if held_out else "residual/σ")
    if tube.lopsided:
        return replace(figure, layers=tuple(layer for layer in figure.layers if not isinstance(layer, Line)))
    return figure
