"""The rows on which settings are tuned: a sample of the table, without copies, limits or wild values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, copy_labels, thin
from svr_lab.engine.data.folds import outermost
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.specimens import Specimens
from svr_lab.engine.gp.rows import Rows
from svr_lab.engine.kernels import KINDS
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.noise.serial import roughness
from svr_lab.engine.noise.wild_values import wild_inputs, wild_targets
from svr_lab.engine.svr.encoding import Feature, encode
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Study:
    """`samples` are some rows of the `table`, and `inputs` and `target` their plain scaling.

    `used` numbers the features that the kernel sees. `wild_targets` and `wild_inputs` are row numbers.
    """

    table: Samples
    samples: Samples
    settings: Settings
    features: tuple[Feature, ...]
    inputs: tuple[Transform, ...]
    target: Transform
    used: Ints
    wild_targets: Ints
    wild_inputs: Ints

    @staticmethod
    def of(table: Samples, settings: Settings, tame: bool = True) -> Study:
        """The table's specimens must be known. Unless `tame`, wild values are taken for ordinary ones."""
        name, features = given.open_kernels(settings)[0], given.features_for(table, settings)
        far_x = wild_inputs(encode([each for each in features if not each.is_label], table.x)).any(axis=1) & tame
        far_x &= far_x.mean() <= 0.25
        rescaled = far_x.any() and given.may_shape_inputs(settings) and name in given.SEARCHED
        inputs = given.plain_inputs(table.take(np.flatnonzero(~far_x)) if rescaled else table, features, name, settings)
        far_y = wild_targets(lambda: encode(features, table.x, inputs), table.y) & tame
        rescaled = far_y.any() and not given.is_textbook(settings)
        target = given.plain_target(table.take(np.flatnonzero(~far_y)) if rescaled else table, settings)

        usable = ~(far_x | far_y)
        usable = usable & table.measured if (usable & table.measured).sum() > 1 else usable
        samples = table if usable.all() else table.take(np.flatnonzero(usable))
        samples = samples.take(_enough_rows(samples, len(inputs), settings.seed))
        samples = samples.take(_without_copies(samples))
        # A constant feature counts for nothing in a distance, but does in a product.
        varying = np.ptp(encode(features, samples.x, inputs), axis=0) > 0
        used = np.flatnonzero(varying | (varying.any() and not KINDS[name].stationary and name != Linear.name))
        return Study(table, samples, settings, features, inputs, target, used, table.rows[far_y], table.rows[far_x])

    def on(self, samples: Samples) -> Study:
        return replace(self, samples=samples.take(_without_copies(samples)))

    def with_label(self, feature: Feature) -> Study:
        if feature in self.features:
            return self
        used = np.append(self.used, len(self.features))
        return replace(self, features=(*self.features, feature), inputs=(*self.inputs, Transform()), used=used)

    def place_of(self, feature: Feature) -> int | None:
        """Among the features that the kernel sees."""
        return next((place for place, each in enumerate(self.used) if self.features[each] == feature), None)

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """The places, among the features that the kernel sees, of those that have distances."""
        return tuple(place for place, each in enumerate(self.used) if not self.features[each].is_label)

    @cached_property
    def switches(self) -> frozenset[int]:
        """Those of the numbers that take only two values."""
        columns = encode([self.features[self.used[place]] for place in self.numbers], self.samples.x)
        graded = ((columns > columns.min(axis=0)) & (columns < columns.max(axis=0))).any(axis=0)
        return frozenset(np.array(self.numbers, int)[~graded].tolist())

    @cached_property
    def labels(self) -> tuple[int, ...]:
        """Those of the categories' codes."""
        return tuple(place for place, each in enumerate(self.used) if self.features[each].kind == "code")

    @cached_property
    def ordinary(self) -> Samples:
        """All the rows that the samples could have been drawn from."""
        usable = ~np.isin(self.table.rows, np.r_[self.wild_targets, self.wild_inputs]) & self.table.measured
        return self.table if usable.all() or usable.sum() < 2 else self.table.take(np.flatnonzero(usable))

    @cached_property
    def timeline(self) -> Timeline | None:
        return Timeline.of(self.table, self.settings) if given.may_sum_terms(self.settings) else None

    def including(self, rows: Ints) -> Study:
        """With these rows of the table too."""
        chosen = np.union1d(np.flatnonzero(np.isin(self.table.rows, self.samples.rows)), rows)
        return replace(self, samples=self.table.take(chosen))

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def is_flat(self) -> bool:
        return not len(self.used) or np.ptp(self.samples.y) == 0

    @property
    def specimens(self) -> Specimens:
        assert self.samples.specimens is not None
        return self.samples.specimens

    @property
    def is_curve(self) -> bool:
        return self.samples.is_curve

    @property
    def large_block_rows(self) -> int:
        affordable = max(thresholds.MOST_PAIRS // len(self), thresholds.BLOCK_ROWS)
        may_be_detailed = self.is_curve and not self.is_standard_curve
        return thresholds.LARGE_BLOCK_ROWS if may_be_detailed else min(affordable, thresholds.LARGE_BLOCK_ROWS)

    @cached_property
    def is_standard_curve(self) -> bool:
        """Whether it is a curve of a few levels, or one that runs into a limit, and so needs a shape to lean on."""
        if not self.is_curve:
            return False
        levels = len(self.specimens) if self.specimens.kind == "scans" else len(np.unique(self.samples.x))
        return levels <= thresholds.FEW_LEVELS or self.table.censoring is not None

    @property
    def has_repeats(self) -> bool:
        """Whether the scatter between specimens can be told from that between readings."""
        repeats = len(self) - len(self.specimens)
        enough = repeats >= max(thresholds.FEWEST_REPEATS, len(self) / 10)
        return enough and self.specimens.kind != "times" and len(self.specimens) > 2

    @property
    def repeats_are_copies(self) -> bool:
        """Whether each specimen has just one target value, however many rows hold it."""
        specimens = self.table.specimens
        if specimens is None or specimens.are_rows or not specimens.share_inputs or not self.specimens.are_rows:
            return False
        return bool(copy_labels(specimens.labels, self.table.y).max() == specimens.labels.max())

    @cached_property
    def inner(self) -> Bools:
        """The rows that a fit can fairly be asked to predict from the others."""
        return ~outermost(self.samples)

    @cached_property
    def typical_weight(self) -> float:
        return 1.0 if self.samples.weights is None else float(np.median(self.samples.weights))

    @cached_property
    def typical_error(self) -> float | None:
        return None if self.table.errors is None else float(np.median(self.table.errors))

    @cached_property
    def variances(self) -> Floats:
        """The noise variances that weights or error bars state, in units of the typical one."""
        weights, errors = self.samples.weights, self.samples.errors
        variances = np.ones(len(self)) if weights is None else self.typical_weight / weights
        if self.samples.noise_ratios is not None:
            variances = variances * self.samples.noise_ratios**2
        return variances if errors is None else variances * (errors / (self.typical_error or 1.0)) ** 2

    def rows(self, inputs: tuple[Transform, ...], target: Transform) -> Rows:
        """For the likelihood, in one block."""
        columns = encode(self.features, self.samples.x, inputs).T[self.used]
        y, labels = target.forward(self.samples.y), None if self.specimens.are_rows else self.specimens.labels
        return Rows.of(columns, y - y.mean(), self.variances, labels)


def _without_copies(samples: Samples) -> Ints:
    """A copied row would pass for a replicate with no noise. But where replicates abound, coarse readings just tie."""
    scans, y = samples.specimens and samples.specimens.kind == "scans", samples.y
    x = samples.specimens.labels if scans and samples.specimens else samples.x
    _, distinct, copies = np.unique(copy_labels(x, y), return_index=True, return_counts=True)
    if np.ptp(copies) == 0:
        return distinct
    readings = np.bincount(copy_labels(x[distinct]))
    return np.arange(len(y)) if readings[readings > 1].sum() >= len(distinct) / 2 else distinct


def _enough_rows(samples: Samples, features: int, seed: int) -> Ints:
    """A random sample. For a single input it grows while it is too sparse to show the detail that all rows show."""
    share = min(len(samples) // thresholds.ONE_ROW_IN, thresholds.MOST_ROWS_OF_VERY_MANY) if features > 1 else 0
    limit = max(min(max(thresholds.MOST_ROWS, share), thresholds.MOST_CELLS // features), thresholds.BLOCK_ROWS)
    chosen, most = whole_specimens(samples, limit, seed), thresholds.MOST_ROWS_OF_A_CURVE
    if features > 1 or len(samples) <= limit:
        return chosen
    densest = _scatter(samples, thin(len(samples), 4 * most, seed))
    # Scatter that is tiny beside the target's spread is no sign of missed detail.
    while limit < min(len(samples), most) and _scatter(samples, chosen) > 1.3 * densest + 1e-6:
        chosen = whole_specimens(samples, limit := 4 * limit, seed)
    return chosen


def whole_specimens(samples: Samples, limit: int, seed: int) -> Ints:
    """A random choice of about so many rows, which keeps specimens whole unless they are large."""
    specimens = samples.specimens
    if specimens is None or specimens.are_rows or len(samples) <= limit or specimens.sizes.max() > limit / 100:
        return thin(len(samples), limit, seed)
    return np.flatnonzero(np.isin(specimens.labels, thin(len(specimens), len(specimens) * limit // len(samples), seed)))


def _scatter(samples: Samples, rows: Ints) -> float:
    x, first = np.unique(samples.x[rows, 0], return_index=True)
    spread = float(np.ptp(np.quantile(samples.y[rows], (0.1, 0.9))))
    return roughness(x, samples.y[rows[first]] / spread, 1) if len(x) > 2 and spread else 0.0
