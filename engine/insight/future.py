"""How far into the future the plot of a series can be extended."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.data.time_spans import round_spans, span_words
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.series import time_input

# As shares of the fitted span.
NEAREST, USUAL, FURTHEST = 0.01, 0.2, 1.0


@dataclass(frozen=True)
class Future:
    """`horizons` are round lengths of time along the `input`, in its raw units, each with its words."""

    input: int
    horizons: dict[float, str]
    usual: float


def future_of(fit: Fit) -> Future | None:
    if (index := time_input(fit)) is None:
        return None
    heading, times = fit.samples.inputs[index], fit.samples.x[:, index]
    span = float(np.nanmax(times) - np.nanmin(times))
    horizons = round_spans(heading, max(NEAREST, 1 / len(times)) * span, FURTHEST * span)
    usual = min(horizons, key=lambda horizon: abs(np.log(horizon / (USUAL * span))))
    return Future(index, {horizon: span_words(heading, horizon) for horizon in horizons}, usual)
