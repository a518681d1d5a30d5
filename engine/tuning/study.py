"""The rows on which settings are tuned: a sample of the table, without copies or wild values."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.noise.serial import roughness
from svr_lab.engine.noise.wild_values import wild_inputs, wild_targets
from svr_lab.engine.solvers.kernels import KernelName
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.folds import copy_labels, thin

MOST_ROWS = 2000
MOST_CELLS = 400_000
MOST_ROWS_OF_A_CURVE = 32_000
MOST_ROWS_AT_FULL_RANK = 100_000
# The polynomial and spline kernels are tuned through the eigenvalues of their whole matrix.
MOST_FOR_A_MATRIX = 400


@dataclass(frozen=True, eq=False)
class Study:
    """`z` holds the features that vary, numbered in `varying`, after the plain scaling of `inputs`.

    `variances` are the relative noise variances that weights or error bars state, in units of the
    typical one. `wild_targets` and `wild_inputs` are row numbers.
    """

    samples: Samples
    table_rows: int
    settings: Settings
    inputs: tuple[Transform, ...]
    target: Transform
    varying: Ints
    z: Floats
    variances: Floats
    typical_weight: float
    typical_error: float | None
    wild_targets: Ints
    wild_inputs: Ints

    @property
    def is_flat(self) -> bool:
        return not len(self.varying) or np.ptp(self.samples.y) == 0

    @staticmethod
    def of(samples: Samples, features: Floats, settings: Settings) -> Study:
        chosen = _enough_rows(features, samples.y, settings.seed)
        chosen = chosen[_without_copies(features[chosen], samples.y[chosen])]
        name = given.open_kernels(settings)[0]
        if name not in (*given.DISTANCE_KERNELS, "linear"):
            chosen = chosen[thin(len(chosen), MOST_FOR_A_MATRIX, settings.seed)]
        inputs, target = given.plain_inputs(features, name, settings), given.plain_target(samples.y, settings)

        wild_cells = wild_inputs(features[chosen])
        far_x = wild_cells.any(axis=1)
        far_x &= far_x.mean() <= 0.25
        if far_x.any() and given.may_shape_inputs(settings) and name != "spline":
            tame = given.standardising(features[chosen[~far_x]])
            changed = wild_cells.sum(axis=0)
            inputs = tuple(new if wild else old for new, old, wild in zip(tame, inputs, changed, strict=True))
        z = encode(samples.inputs, samples.x[chosen], inputs)
        far_y = wild_targets(z, samples.y[chosen])
        kept = ~(far_x | far_y)
        part = samples.take(chosen[kept])
        if far_y.any() and settings.C is None:
            target = given.plain_target(part.y, settings)

        varying = np.flatnonzero(np.ptp(z[kept], axis=0) > 0)
        weight = 1.0 if part.weights is None else float(np.median(part.weights))
        variances = np.ones(len(part)) if part.weights is None else weight / part.weights
        error = None if samples.errors is None else float(np.median(samples.errors))
        if error and part.errors is not None:
            variances *= (part.errors / error) ** 2
        rows = samples.rows[chosen]
        return Study(
            part,
            len(samples),
            settings,
            inputs,
            target,
            varying,
            z[kept][:, varying],
            variances,
            weight,
            error,
            rows[far_y],
            rows[far_x],
        )


def has_low_rank(name: KernelName, features: int) -> bool:
    """Whether the solver can expect to factor the kernel, and so take time only in step with the rows."""
    return name in ("linear", "poly") or (name == "rbf" and features <= 2)


def _without_copies(features: Floats, y: Floats) -> Ints:
    """A copied row would pass for a replicate with no noise. But where replicates abound, coarse readings just tie."""
    _, distinct, copies = np.unique(copy_labels(features, y), return_index=True, return_counts=True)
    if np.ptp(copies) == 0:
        return distinct
    readings = np.bincount(copy_labels(features[distinct]))
    return np.arange(len(y)) if readings[readings > 1].sum() >= len(distinct) / 2 else distinct


def _enough_rows(features: Floats, y: Floats, seed: int) -> Ints:
    """A random sample. For a single input it grows while it is too sparse to show the detail that all rows show."""
    limit = max(min(MOST_ROWS, MOST_CELLS // features.shape[1]), 200)
    chosen = thin(len(y), limit, seed)
    if features.shape[1] > 1 or len(y) <= limit:
        return chosen
    densest = _scatter(features, y, thin(len(y), 4 * MOST_ROWS_OF_A_CURVE, seed))
    # Scatter that is tiny beside the target's spread is no sign of missed detail.
    while limit < min(len(y), MOST_ROWS_OF_A_CURVE) and _scatter(features, y, chosen) > 1.3 * densest + 1e-6:
        chosen = thin(len(y), limit := 4 * limit, seed)
    return chosen


def _scatter(features: Floats, y: Floats, rows: Ints) -> float:
    x, first = np.unique(features[rows, 0], return_index=True)
    spread = float(np.ptp(np.quantile(y[rows], (0.1, 0.9))))
    return roughness(x, y[rows[first]] / spread, 1) if len(x) > 2 and spread else 0.0
