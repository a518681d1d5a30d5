"""The usable rows of a dataset, as the arrays that a fit takes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, root_mean_square
from svr_lab.engine.data.specimens import Specimens
from svr_lab.engine.data.table import Heading


@dataclass(frozen=True, eq=False)
class Samples:
    """Values in the data's own units, with positive weights and error bars.

    `x` has one column for each input, categories as indices and NaN for an empty cell. All else is finite.
    `rows` are the table's row numbers. Once cells are filled, `noise_ratios` say how much noisier that makes each row.
    `censoring` is −1 where a target is only known to be at most its value, and +1 where at least.
    """

    inputs: tuple[Heading, ...]
    target: Heading
    x: Floats
    y: Floats
    rows: Ints
    weights: Floats | None = None
    errors: Floats | None = None
    groups: Floats | None = None
    times: Floats | None = None
    notes: tuple[str, ...] = ()
    censoring: Ints | None = None
    specimens: Specimens | None = None
    noise_ratios: Floats | None = None

    @staticmethod
    def of_arrays(x: Floats, y: Floats, weights: Floats | None = None) -> Samples:
        x = np.asarray(x, float)
        x = x[:, None] if x.ndim == 1 else x
        if x.ndim != 2 or len(x) != len(y):
            raise ValueError(f"x must have a row for each of the {len(y)} targets, but its shape is {x.shape}")
        names = ["x"] if x.shape[1] == 1 else [f"x{index + 1}" for index in range(x.shape[1])]
        rows = np.arange(1, len(y) + 1)
        return Samples(tuple(map(Heading, names)), Heading("y"), x, np.asarray(y, float), rows, weights)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_curve(self) -> bool:
        return len(self.inputs) == 1 and self.inputs[0].kind != "category"

    def take(self, indices: Ints) -> Samples:
        def some(values: Floats | None) -> Floats | None:
            return None if values is None else values[indices]

        return replace(
            self,
            x=self.x[indices],
            y=self.y[indices],
            rows=self.rows[indices],
            weights=some(self.weights),
            errors=some(self.errors),
            groups=some(self.groups),
            times=some(self.times),
            censoring=None if self.censoring is None else self.censoring[indices],
            specimens=self.specimens and self.specimens.take(indices),
            noise_ratios=some(self.noise_ratios),
        )

    def known(self, index: int) -> Floats:
        """An input's values, without its empty cells."""
        values = self.x[:, index]
        return values[~np.isnan(values)]

    @property
    def ends(self) -> Floats:
        """A row of each input's lowest value and a row of its highest."""
        return np.array([np.fmin.reduce(self.x), np.fmax.reduce(self.x)])

    @property
    def measured(self) -> Bools:
        """The rows whose target is a value, and not just a limit."""
        return np.ones(len(self), bool) if self.censoring is None else self.censoring == 0

    def tells_against(self, predicted: Floats) -> Bools:
        """The rows to score. A limit gives only the least that its error can be, so it counts where that is large."""
        known = np.isfinite(predicted)
        if self.censoring is None:
            return known
        errors, measured = self.y - predicted, known & self.measured
        return measured | (self.censoring * errors > (root_mean_square(errors[measured]) if measured.any() else 0))
