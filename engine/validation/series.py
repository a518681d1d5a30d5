"""Whether a fit's rows are a series, whose future a user may ask for."""

from collections.abc import Sequence

import numpy as np

from svr_lab.engine.data.column_names import is_time
from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.noise import serial
from svr_lab.engine.svr.cycles import cycles_of
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.tuning.timeline import FEWEST_TIMES

ROWS_TO_JUDGE = 20_000


def time_input(fit: Fit) -> int | None:
    return time_among(fit.samples, [part.inputs[0] for part in cycles_of(fit.model)])


def time_among(samples: Samples, cyclic: Sequence[int] = ()) -> int | None:
    """The time column, a date, an input with a cycle, or one that orders the rows and is named or wanders as time."""
    if samples.times is not None:
        found = [index for index, values in enumerate(samples.x.T) if np.array_equal(values, samples.times)]
    else:
        found = list(cyclic)
        found += [index for index, heading in enumerate(samples.inputs) if heading.kind == "date"]
        found = found or _ordering_time(samples)
    step = len(samples) // ROWS_TO_JUDGE + 1
    graded = (index for index in found if samples.inputs[index].kind != "category")
    return next((index for index in graded if len(np.unique(samples.x[::step, index])) >= FEWEST_TIMES), None)


def _ordering_time(samples: Samples) -> list[int]:
    some = with_specimens(samples.take(np.arange(min(len(samples), ROWS_TO_JUDGE))))
    if some.specimens and some.specimens.kind in ("runs", "groups"):
        return []
    if (times := serial.series_order(some)) is None:
        return []
    found = [index for index, values in enumerate(some.x.T) if np.array_equal(values, times, equal_nan=True)]
    wanders = len(some.inputs) == 1 and serial.wanders(times, some.y)
    return [index for index in found if wanders or is_time(some.inputs[index].name)]
