"""The unknowns that are read through a curve: where they come from, and which rows are replicates of one."""

import re
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, copy_labels, ranks, thin
from svr_lab.engine.data.column_names import is_axis, is_remark, is_summary, words
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import cell_text
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.calibration import looks_like_calibration
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.wording import count, listed

_SUFFIX = r"s?( ?(name|id|label|code|no|nr|number|#))?"
# Names of columns that may say which sample a row is, the surest first.
_NAMING = (
    re.compile(rf"(sample|specimen|unknown|proben?|muestra|échantillon|campione|amostra){_SUFFIX}"),
    re.compile(r"name|id|identifier"),
    re.compile(rf"(patient|subject|animal|donor){_SUFFIX}"),
)
# Columns in which replicates differ, and columns that make another sample of a row however few rows share a value.
_PLACE = re.compile(
    rf"(well|position|pos|location|row|col|column|rep|replicate|repeat|injection|inj|vial|tube|read|reading){_SUFFIX}"
    r"|well (position|row|column)|index|no|#"
)
_CONDITION = re.compile(r".*\b(dil|dilution|df|date|visit|timepoint|treatment|condition|type|group|batch|site)\b.*")
_KIND_OF_SAMPLE = re.compile(r"(unknown|unk|sample|specimen|standard|std|cal|calibrator|control|ctrl|qc|test|u)s?")
MOST_REPLICATES = 12
# Readings disagree if they scatter by so many times the standards' noise, and also by this share of the signal.
_TIMES_THE_NOISE, _SHARE_OF_SIGNAL = 5.0, 0.05
_NEARLY_ALL_DISTINCT, _MOST_LISTED, _ROWS_FOR_NOISE = 0.8, 12, 2_000


@dataclass(frozen=True, eq=False)
class Unknowns:
    """One entry for each unknown. `measured` is the mean of `counts` readings, whose standard deviation is `scatter`.

    `others` are the table's other columns. `named_by` is the one whose replicates were averaged, if any were.
    """

    measured: Column
    counts: Ints
    scatter: Floats
    others: tuple[Column, ...]
    notes: tuple[str, ...]
    named_by: str = ""
    remark: str = ""


def own_unknown_rows(dataset: Dataset) -> Bools:
    """The rows of a curve's table that have a reading and no input, as the unknowns on a plate do."""
    given, measured = (dataset.table.column(name).values for name in (dataset.roles.inputs[0], dataset.roles.target))
    in_group = dataset.subset.holds(dataset.table) if dataset.subset else True
    return np.isnan(given) & np.isfinite(measured) & ~dataset.unwanted_mask() & in_group


def own_unknown_count(fit: Fit, dataset: Dataset) -> int:
    """How many of the table's rows wait to be read through this fit, if it is a calibration."""
    return int(own_unknown_rows(dataset).sum()) if looks_like_calibration(fit) else 0


def own_unknowns(dataset: Dataset) -> Table:
    table, rows, name = dataset.table, own_unknown_rows(dataset), dataset.roles.inputs[0]
    if not rows.any():
        raise Refusal(f"The fitted table has no unknowns: no row has “{dataset.roles.target}” without “{name}”.")
    return Table(tuple(column.take(rows) for column in table.columns if column.name != name), table.row_numbers[rows])


def gather(fit: Fit, table: Table, measured: Column, average: str | bool = True) -> Unknowns:
    """`average` is the column that names the samples, True to look for one, or False to keep each row by itself."""
    others = [column for column in table.columns if column.name != measured.name]
    if average == measured.name:
        raise Refusal(f"“{average}” holds the readings, so it can't also name the samples.")
    naming = table.column(average) if isinstance(average, str) else _naming_column(others) if average else None
    single = np.arange(len(table))
    if naming is None or not len(table):
        return _averaged(measured, others, single, [""] * len(table))

    asked, apart, remarks = isinstance(average, str), np.isnan(naming.values), []
    keys = [naming] if asked else [naming, *(c for c in others if c is not naming and _tells_apart(c))]
    labels = copy_labels(*(ranks(key.values).astype(float) for key in keys), np.where(apart, single, -1.0))
    disagree = _disagree(fit, measured, labels)[labels]
    if asked:
        notes = np.where(disagree, "Its readings scatter far more than the standards' do.", "")
    else:
        shared = (np.bincount(labels)[labels] > MOST_REPLICATES) | _only_a_kind(naming)
        notes = np.where(disagree & ~shared, f"Not averaged: rows with this “{naming.name}” disagree.", "")
        labels = copy_labels(labels.astype(float), np.where(shared | disagree, single, -1.0))
        if len(np.unique(naming.values[~apart])) < len(np.unique(labels[~apart])):
            remarks.append(f"Rows that share a “{naming.name}” but seem to be different samples were kept apart.")
    unknowns = _averaged(measured, others, labels, notes.tolist())
    if labels.max() + 1 == len(table):
        return replace(unknowns, remark=" ".join(remarks))
    remarks.insert(0, f"{count(len(table), 'row')} were averaged by “{naming.name}”.")
    return replace(unknowns, named_by=naming.name, remark=" ".join(remarks))


def _naming_column(columns: list[Column]) -> Column | None:
    return next((c for pattern in _NAMING for c in columns if pattern.fullmatch(words(c.name))), None)


def _tells_apart(column: Column) -> bool:
    """Whether rows that differ here are different samples. A well, a remark or another measurement doesn't say so."""
    name = words(column.name)
    if _PLACE.fullmatch(name) or is_remark(column.name) or is_summary(column.name):
        return False
    if _CONDITION.fullmatch(name) or is_axis(column.name) or any(pattern.fullmatch(name) for pattern in _NAMING):
        return True
    return len(np.unique(column.values)) <= _NEARLY_ALL_DISTINCT * len(column.values)


def _only_a_kind(naming: Column) -> Bools:
    kinds = [code for code, level in enumerate(naming.heading.levels) if _KIND_OF_SAMPLE.fullmatch(level.lower())]
    return np.isin(naming.values, kinds)


def _moments(values: Floats, labels: Ints) -> tuple[Ints, Floats, Floats]:
    """The count, the mean and the standard deviation of the finite values with each label."""
    known = np.isfinite(values)
    counts = np.bincount(labels, known).astype(np.int64)
    with np.errstate(all="ignore"):
        means = np.bincount(labels, np.where(known, values, 0)) / counts
        squares = np.bincount(labels, np.where(known, values - means[labels], 0) ** 2)
        return counts, means, np.where(counts > 1, np.sqrt(squares / (counts - 1)), np.nan)


def _disagree(fit: Fit, measured: Column, labels: Ints) -> Bools:
    _, means, scatter = _moments(measured.values, labels)
    some, plan = thin(len(fit.samples), _ROWS_FOR_NOISE), fit.model.plan
    some = some[np.argsort(fit.fitted[some])]
    scaled = fit.model.scaled(fit.samples.x[some])
    middle, size = fit.model.function(scaled), plan.noise.sigma / plan.target.step * plan.noise.ratio(scaled)
    noise = np.interp(means, fit.fitted[some], plan.target.backward(middle + size) - plan.target.backward(middle))
    signal = np.minimum(np.abs(means), np.ptp(fit.samples.y))
    return scatter > np.maximum(_TIMES_THE_NOISE * noise, _SHARE_OF_SIGNAL * signal)


def _averaged(measured: Column, others: list[Column], labels: Ints, row_notes: list[str]) -> Unknowns:
    """A mean that takes in a limit is itself a limit. With limits on both sides it is nothing."""
    firsts = np.unique(labels, return_index=True)[1]
    counts, means, scatter = _moments(measured.values, labels)
    below, above = (np.bincount(labels, measured.sides == side) > 0 for side in (-1, 1))
    means[below & above], scatter[below | above] = np.nan, np.nan
    notes = [
        "Its readings are limits on opposite sides." if torn else row_notes[first]
        for first, torn in zip(firsts.tolist(), (below & above).tolist(), strict=True)
    ]
    mean = measured.with_cells(means, above.astype(np.int64) - below)
    return Unknowns(mean, counts, scatter, tuple(_merged(column, labels, firsts) for column in others), tuple(notes))


def _merged(column: Column, labels: Ints, firsts: Ints) -> Column:
    """Where replicates differ, as their wells do, the cell lists them."""
    if np.array_equal(column.values, column.values[firsts][labels], equal_nan=True):
        return column.take(firsts)
    cells: list[dict[str, None]] = [{} for _ in firsts]
    for row, label in enumerate(labels.tolist()):
        cells[label][cell_text(column, row)] = None
    texts = [listed(list(filter(None, cell)), _MOST_LISTED) for cell in cells]
    levels = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    heading = replace(column.heading, kind="category", levels=tuple(levels))
    return Column(heading, np.array([levels[text] for text in texts], float))
