"""A fit's errors over the noise model that it assumes."""

from engine.figures.figure import Figure
from engine.insight.residual_checks import fair_predictions
from engine.insight.tube import Tube, levelled_errors
from engine.selection.result import Result
from engine.theory.figures import histogram_figure


def noise_figure(result: Result | None, tube: Tube) -> Figure | None:
    """None without a fit, or without noise."""
    if result is None or tube.tau is None:
        return None
    predictions, held_out = fair_predictions(result)
    errors = levelled_errors(result.fit, predictions) / tube.sigma
    return histogram_figure(tube.noise, errors, tube.tau, "held-out error/σ" if held_out else "residual/σ")
