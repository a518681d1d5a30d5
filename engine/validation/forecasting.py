"""Validating a series by forecasts of its past, which are sorted into bands by how far ahead they reached."""

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, group_means, ranks, root_mean_square, thin
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.data.time_spans import UNEVENNESS, round_spans
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.conformal import described, local_size
from svr_lab.engine.validation.forecasts import Forecasts
from svr_lab.engine.validation.horizons import curve_places
from svr_lab.engine.validation.rolling_origin import Hindcasts, hindcasts
from svr_lab.engine.validation.series import FEWEST_TIMES, time_input

STEPS = Heading("step")
FEWEST_IN_A_BAND, MOST_BANDS, MOST_SCORES = 4, 10, 2000
# A band's size also draws on its neighbours and on origins that overlap, which is worth about so many more errors.
BORROWED_FREEDOM = 4
# Fewer rows miss by more, so they can only widen an interval.
MOST_ROWS_OF_A_CURVE = 1000


def forecasts_of(
    fit: Fit, samples: Samples, settings: Settings, tame: Bools, log_sizes: tuple[Expansion, ...], progress: Progress
) -> Forecasts | None:
    """From these of the fit's rows, if they are a series. The intervals allow only for the `tame` ones."""
    if (index := time_input(fit)) is not None:
        heading, times = samples.inputs[index], samples.x[:, index]
    elif samples.times is not None and (steps := ranks(samples.times)).max() + 1 >= FEWEST_TIMES:
        heading, times = STEPS, steps.astype(float)
    else:
        return None
    made = hindcasts(samples, times, settings, progress)
    return _by_horizon(fit.model, samples, made, tame, log_sizes, heading, index) if made else None


def ends_of(
    fit: Fit, samples: Samples, settings: Settings, tame: Bools, log_sizes: tuple[Expansion, ...], progress: Progress
) -> tuple[Forecasts, ...]:
    """How a curve misses past each of its ends. Its own plan would know where it goes, so it is tuned afresh."""
    some = thin(len(samples), MOST_ROWS_OF_A_CURVE)
    samples, ends = samples.take(some), []
    if (places := curve_places(fit, samples.x)) is None or len(np.unique(places)) < FEWEST_TIMES:
        return ()
    for along, stage in zip((-places, places), (progress.part(0, 0.5), progress.part(0.5, 1)), strict=True):
        made = hindcasts(samples, along, settings, stage)
        if not (end := made and _by_horizon(fit.model, samples, made, tame[some], log_sizes, STEPS, 0)):
            return ()
        ends.append(end)
    return tuple(ends)


def _by_horizon(
    model: Model,
    samples: Samples,
    made: Hindcasts,
    tame: Bools,
    log_sizes: tuple[Expansion, ...],
    heading: Heading,
    index: int | None,
) -> Forecasts | None:
    asked = samples.take(made.rows)
    scored = asked.tells_against(made.predicted)
    usual = scored & tame[made.rows]
    if not len(ends := _band_ends(heading, made.horizons[usual])):
        return None
    bands = _bands(ends, made.horizons)

    def rmse(predicted: Floats) -> Floats:
        members = (scored & (bands == band) for band in range(len(ends)))
        errors, weights = asked.y - predicted, np.ones(len(asked)) if asked.weights is None else asked.weights
        return np.array([root_mean_square(errors[each], weights[each]) for each in members])

    errors = _scaled_errors(model, samples, made, log_sizes)[usual]
    reaches, sizes, freedoms = _sizes(errors, made.horizons[usual], made.origins[usual], bands[usual])
    expected = np.interp(made.horizons[usual], reaches, sizes)
    scores = np.sort(np.divide(np.abs(errors), expected, out=np.zeros(len(errors)), where=expected > 0))
    counts, origins = np.bincount(bands[scored]), len(np.unique(made.origins))
    by_band = ends, counts, rmse(made.predicted), rmse(made.naive), reaches, sizes, freedoms
    return Forecasts(heading, index, origins, *by_band, scores[thin(len(scores), MOST_SCORES)])


def _bands(ends: Floats, horizons: Floats) -> Ints:
    return np.minimum(np.searchsorted(ends * UNEVENNESS, horizons), len(ends) - 1)


def _band_ends(heading: Heading, horizons: Floats) -> Floats:
    """Round horizons with enough forecasts between them, and then the furthest that was tried."""
    if len(horizons) < FEWEST_IN_A_BAND:
        return np.empty(0)
    ordered, ends, taken = np.sort(horizons), [], 0
    for end in round_spans(heading, ordered[0], ordered[-1] / 1.3)[1 - MOST_BANDS :]:
        within = int(np.searchsorted(ordered, end * UNEVENNESS, "right"))
        if min(within - taken, len(ordered) - within) >= FEWEST_IN_A_BAND:
            ends.append(end)
            taken = within
    return np.array([*ends, ordered[-1]])


def _scaled_errors(model: Model, samples: Samples, made: Hindcasts, log_sizes: tuple[Expansion, ...]) -> Floats:
    """As conformal scores are. A forecast of 0 for a logarithmic target would count for more than all the others."""
    y = model.plan.target.forward(samples.y)
    middle = np.clip(model.plan.target.forward(made.predicted), y.min() - np.ptp(y), y.max() + np.ptp(y))
    scaled = model.scaled(samples.x)
    sizes = local_size(model, log_sizes, described(model, samples.x, scaled, model.function(scaled)))
    return (y[made.rows] - middle) / sizes[made.rows]


def _sizes(errors: Floats, horizons: Floats, origins: Floats, bands: Ints) -> tuple[Floats, Floats, Floats]:
    """Each band's typical horizon, the size of its errors, which is made never to fall, and their freedom."""
    reaches = group_means(bands, horizons)
    # Forecasts from origins that lie closer together than their horizon err together.
    freedoms = np.minimum(np.ptp(origins) / reaches + BORROWED_FREEDOM, len(np.unique(origins)))
    unit = float(np.abs(errors).max()) or 1.0
    return reaches, unit * np.sqrt(_isotonic(group_means(bands, (errors / unit) ** 2), freedoms)), freedoms


def _isotonic(values: Floats, weights: Floats) -> Floats:
    """The nearest sequence that never falls, by the max-min formula, which is quick enough for a few values."""

    def mean(first: int, last: int) -> float:
        return float(np.average(values[first : last + 1], weights=weights[first : last + 1]))

    places = range(len(values))
    return np.array([max(min(mean(i, k) for k in places[j:]) for i in places[: j + 1]) for j in places])
