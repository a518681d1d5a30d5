"""What forecasts of the past say about the error of a series at each horizon."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.table import Heading


@dataclass(frozen=True, eq=False)
class Forecasts:
    """`time` is the model's `input` of that index, or else counts the steps of a time column that is no input.

    The arrays have an entry for each band of horizons, which ends at `horizons` and begins where the last one ended.
    `rmse` is in the target's units, as is `naive_rmse`, that of repeating the last value. `sizes` are the errors on the
    scale of the conformal scores, as they typically are at `reaches` ahead, and worth `freedoms` independent ones.
    `scores` are all the errors, sorted, each over the size at its horizon.
    """

    time: Heading
    input: int | None
    origins: int
    horizons: Floats
    counts: Ints
    rmse: Floats
    naive_rmse: Floats
    reaches: Floats
    sizes: Floats
    freedoms: Floats
    scores: Floats

    @property
    def overall_rmse(self) -> float:
        largest = float(self.rmse.max()) or 1.0
        return largest * float(np.sqrt(np.average((self.rmse / largest) ** 2, weights=self.counts)))
