"""The error of a series' forecasts by horizon, in words, as a table and as a figure."""

from itertools import pairwise

import numpy as np

from svr_lab.engine.data.time_spans import span_words
from svr_lab.engine.figures.figure import Axis, Figure, Line, Points
from svr_lab.engine.validation.forecasts import Forecasts
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, listed, number

TABLE_HEADER = ("Ahead", "Forecasts", "RMSE", "RMSE of repeating the last value")


def forecasts_in(result: Result) -> Forecasts | None:
    return result.validation.forecasts if result.validation else None


def horizon_words(forecasts: Forecasts) -> list[str]:
    return [span_words(forecasts.time, horizon) for horizon in forecasts.horizons.tolist()]


def band_words(forecasts: Forecasts) -> list[str]:
    ends = horizon_words(forecasts)
    return [f"up to {ends[0]}", *(_between(start, end) for start, end in pairwise(ends))]


def _between(start: str, end: str) -> str:
    """A unit that both have is said once."""
    amount, _, unit = start.partition(" ")
    return f"{amount if end.partition(' ')[2] in (unit, f'{unit}s') else start} to {end}"


def forecast_accuracy(result: Result) -> str:
    """At the nearest, a middle and the furthest horizon. Empty unless the fit is a validated series."""
    if (forecasts := forecasts_in(result)) is None:
        return ""
    last, unit, words = len(forecasts.rmse) - 1, result.fit.samples.target.unit, band_words(forecasts)
    first, *others = sorted({0, (last + 1) // 2, last})
    parts = [f"{number(forecasts.rmse[first], unit)} {words[first]} ahead"]
    parts += [f"{number(forecasts.rmse[band], unit)} at {words[band]}" for band in others]
    return f"Forecasts of the past: RMSE {listed(parts)}."


def forecast_method(forecasts: Forecasts) -> str:
    return (
        f"The series was forecast from {count(forecasts.origins, 'origin')} in its second half, each time by a fit "
        "that had seen no later row and was not tuned on one."
    )


def forecast_table(forecasts: Forecasts, unit: str) -> tuple[tuple[str, ...], ...]:
    bands = zip(band_words(forecasts), forecasts.counts, forecasts.rmse, forecasts.naive_rmse, strict=True)
    return tuple((ahead, f"{made:,}", number(own, unit), number(naive, unit)) for ahead, made, own, naive in bands)


def horizon_figure(forecasts: Forecasts, unit: str) -> Figure:
    places = np.arange(len(forecasts.horizons), dtype=float)
    highest = 1.05 * float(max(forecasts.rmse.max(), forecasts.naive_rmse.max()))
    layers = (
        Line(places, forecasts.naive_rmse, "dashed", 1.5, tone="muted"),
        Points(places, forecasts.naive_rmse, "square", label="Repeating the last value", tone="muted"),
        Line(places, forecasts.rmse, tone="blue"),
        Points(places, forecasts.rmse, size=9, label="This fit", tone="blue"),
    )
    ahead = Axis("Ahead, up to", limits=(-0.5, len(places) - 0.5), categories=tuple(horizon_words(forecasts)))
    return Figure(
        ahead, Axis(f"RMSE ({unit})" if unit else "RMSE", limits=(0, highest)), layers, "Forecasts of the past"
    )
