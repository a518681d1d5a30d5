"""Forecasts of the past: from each of several origins, by a fit and a tuning that saw nothing later."""

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, group_means, ranks
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.time_spans import UNEVENNESS
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.refits import fit_to_score
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit

# The first origin has this share of the times behind it. No forecast reaches further than this share of their span.
FIRST_ORIGIN, FURTHEST = 0.5, 1 / 3
FEWEST_ORIGINS, MOST_ORIGINS = 6, 24
# Origins times rows, which keeps the refits of a long series affordable.
REFITTED_ROWS = 40_000
# The plan is tuned afresh so many times, and only refitted at the origins between.
TUNINGS = 3


@dataclass(frozen=True, eq=False)
class Hindcasts:
    """An entry for each origin and each later row: its index, how far ahead it lay, and what was said of it.

    `naive` is the last value before the origin.
    """

    origins: Floats
    rows: Ints
    horizons: Floats
    predicted: Floats
    naive: Floats


def hindcasts(samples: Samples, times: Floats, settings: Settings, progress: Progress) -> Hindcasts | None:
    """None if no part of the past can be fitted by itself."""
    distinct = np.unique(times[np.isfinite(times)])
    first = max(int(FIRST_ORIGIN * len(distinct)) - 1, 1)
    wanted = int(np.clip(REFITTED_ROWS // len(samples), FEWEST_ORIGINS, MOST_ORIGINS))
    places = np.unique(np.linspace(first, len(distinct) - 1, wanted, endpoint=False).astype(int))
    reach = UNEVENNESS * FURTHEST * (distinct[-1] - distinct[0])
    # Every solver reaches the same optimum, so these fits take the fast one.
    settings, entries = replace(settings, solver="auto"), []
    for done, group in enumerate(np.array_split(distinct[places], TUNINGS)):
        stage, fit = progress.part(done / TUNINGS, (done + 1) / TUNINGS), None
        for origin in group:
            past, ahead = samples.take(np.flatnonzero(times <= origin)), times - origin
            rows = np.flatnonzero((ahead > 0) & (ahead <= reach))
            if len(rows) and (fit := _fitted(past, settings, fit, stage)):
                last = group_means(ranks(times[times <= origin]), past.y)[-1]
                forecast = fit.model.predict(samples.x[rows])
                entries.append((np.full(len(rows), origin), rows, ahead[rows], forecast, np.full(len(rows), last)))
    return Hindcasts(*map(np.concatenate, zip(*entries, strict=True))) if entries else None


def _fitted(past: Samples, settings: Settings, earlier: Fit | None, progress: Progress) -> Fit | None:
    """A setting that suits the whole series, such as its range, may be refused for the start of it."""
    try:
        if earlier is None:
            return auto_fit(past, settings, progress)
        return fit_to_score(past, earlier.model.plan, earlier, progress.silent())
    except Refusal:
        return None
