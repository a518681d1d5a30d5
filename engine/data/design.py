"""Reading an experiment's design from its rows: replicates, repeated scans and runs."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, copy_labels, group_means, ranks, thin
from svr_lab.engine.data.borrowing import equal_rows, with_borrowed_cells
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.specimens import Specimens

TIME_BLOCKS = 5
# Rows to a cell, from which consecutive whole numbers are taken for codes such as months, with nothing between them.
ROWS_TO_A_CODE = 10
SHORTEST_RUN, FEWEST_RUNS = 4, 3
# Two inputs are crossed if they have at most this many combinations for each row.
CROSSED = 1.2
FEWEST_SCANNED = 4
# Scans of one specimen lie within this share of the way to the next: if they have one target value, and otherwise.
NEAR_WITH_ONE_TARGET, NEAR = 0.5, 0.1
# Steps between scans are this many times shorter than any step between specimens.
LEAST_GAP = 2.0
MOST_SCANNED_CELLS = 2_000_000


def with_specimens(samples: Samples, asked: str | None = None) -> Samples:
    """The user may have `asked` for "rows" or "replicates", and a group or time column comes before either."""
    return samples if samples.specimens is not None else replace(samples, specimens=_specimens(samples, asked))


def time_blocks(times: Floats, count: int = TIME_BLOCKS) -> Ints:
    """Consecutive stretches of about equal size. Rows of the same time stay together."""
    rows_before = np.searchsorted(np.sort(times), times)
    labels = ranks(rows_before * count // len(times)) if len(np.unique(times)) > count else ranks(times)
    return labels if labels.max() else (times > times.min()) * (times == times.max()).astype(np.int64)


def _specimens(samples: Samples, asked: str | None) -> Specimens:
    if samples.groups is not None:
        return Specimens(ranks(samples.groups), "groups")
    if samples.times is not None:
        return Specimens(time_blocks(samples.times), "times")
    single = np.arange(len(samples))
    if asked == "rows":
        return Specimens(single, "rows")
    raw, samples = samples.x, replace(samples, x=with_borrowed_cells(samples))
    equal = equal_rows(samples.x, raw)
    replicates = Specimens(equal, "replicates") if 0 < equal.max() < len(equal) - 1 else Specimens(single, "rows")
    if asked:
        return replicates
    graded = _graded_inputs(samples, len(samples) / (equal.max() + 1))
    if not graded.any():
        return Specimens(single, "cells")
    return _runs(samples.x, graded) or _shuffled_runs(samples.x, graded) or _scans(samples, graded, equal) or replicates


def _graded_inputs(samples: Samples, rows_to_a_cell: float) -> Bools:
    """Those along which a new row could fall between the values that are there."""
    x = samples.x
    low, high = x.min(axis=0), x.max(axis=0)
    graded = ((x > low) & (x < high)).any(axis=0) & [heading.kind != "category" for heading in samples.inputs]
    for index in np.flatnonzero(graded) if rows_to_a_cell >= ROWS_TO_A_CODE else ():
        values = np.unique(x[:, index])
        graded[index] = not (values[0] == round(values[0]) and (np.diff(values) == 1).all())
    return graded


def _runs(x: Floats, graded: Bools) -> Specimens | None:
    """Blocks of rows that share a setting while another input is swept. A file that is merely sorted has no sweep."""
    changed = x[1:] != x[:-1]
    steady = changed.mean(axis=0) <= 1 / SHORTEST_RUN
    if not (steady & graded).any() or not (graded & ~steady).any():
        return None
    ends = changed[:, steady].any(axis=1)
    if ends.mean() > 1 / SHORTEST_RUN:
        return None
    directions = np.sign(np.diff(x[:, graded & ~steady], axis=0))
    inside = directions[~ends]
    leanings = inside.sum(axis=0) / np.maximum(np.abs(inside).sum(axis=0), 1)
    swept = int(np.abs(leanings).argmax())
    if abs(leanings[swept]) > 0.9:
        ends |= directions[:, swept] == -np.sign(leanings[swept])
    runs = Specimens(np.r_[0, ends.cumsum()], "runs", tuple(np.flatnonzero(steady & changed.any(axis=0)).tolist()))
    designed = abs(leanings[swept]) > 0.9 or np.ptp(runs.sizes) == 0
    return runs if designed and len(runs) >= FEWEST_RUNS else None


def _shuffled_runs(x: Floats, graded: Bools) -> Specimens | None:
    """Out of order, runs still show where a few settings of one input cross a far finer grid of one other."""
    if graded.sum() != 2:
        return None
    (few, setting), (many, swept) = sorted((len(np.unique(x[:, index])), index) for index in np.flatnonzero(graded))
    if not 2 * few <= many or few * many > CROSSED * len(x):
        return None
    order = np.lexsort((x[:, swept], x[:, setting], *x[:, ~graded].T))
    runs = _runs(x[order], graded)
    return runs and replace(runs, labels=runs.labels[np.argsort(order)])


def _scans(samples: Samples, graded: Bools, equal: Ints) -> Specimens | None:
    """Near-copies: rows with one target value, or neighbours in the file or along the inputs, that lie close."""
    if len(samples) * graded.sum() > MOST_SCANNED_CELLS or len(samples) < 2 * FEWEST_SCANNED:
        return None
    z = samples.x[:, graded] - samples.x[0, graded]
    z /= np.abs(z).max(axis=0)
    z /= z.std(axis=0)
    kinds = samples.x[:, ~graded]
    tries = [(copy_labels(samples.y, kinds), NEAR_WITH_ONE_TARGET if z.shape[1] > 1 else NEAR)]
    for order in (np.arange(len(z)), np.argsort(z.sum(axis=1), kind="stable")):
        if (labels := _stretches(z, order)) is not None:
            tries.append((copy_labels(labels, kinds), NEAR))
    for labels, share in tries:
        # They must add to what equal inputs show, and not split any of those.
        joins = labels.max() < equal.max() == copy_labels(equal, labels).max()
        if joins and _lie_close(z, labels, equal, share):
            return Specimens(labels, "scans")
    return None


def _stretches(z: Floats, order: Ints) -> Ints | None:
    """Labels that change at every long step along this order, if the steps fall into short and long ones."""
    steps = np.linalg.norm(np.diff(z[order], axis=0), axis=1)
    ordered = np.sort(steps)[len(steps) // 3 : len(steps) - FEWEST_SCANNED + 2]
    ordered = ordered[ordered > 0]
    if len(ordered) < 2 or (gaps := ordered[1:] / ordered[:-1]).max() < LEAST_GAP:
        return None
    labels = np.empty(len(z), np.int64)
    labels[order] = np.r_[0, (steps > ordered[gaps.argmax()]).cumsum()]
    return labels


def _lie_close(z: Floats, labels: Ints, equal: Ints, share: float) -> bool:
    """Exact copies are no sign of scans, or the crowded end of a dilution series would pass for one specimen."""
    sizes = np.bincount(labels)
    repeated = np.flatnonzero(np.bincount(labels[np.unique(equal, return_index=True)[1]]) > 1)
    if len(repeated) < FEWEST_SCANNED or sizes[repeated].sum() < len(labels) / 2:
        return False
    centres = group_means(labels, z)
    radii = np.sqrt(group_means(labels, np.square(z - centres[labels]).sum(axis=1)))
    asked = repeated[thin(len(repeated), 30)]
    nearest = [np.partition(np.linalg.norm(centres - centres[each], axis=1), 1)[1] for each in asked]
    return bool(np.mean(radii[asked] < share * np.array(nearest)) > 0.6)
