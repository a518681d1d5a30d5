"""One answer from several fits: each row goes to its group's fit, and each target gets columns of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.batches.batch import Batch, key_of
from svr_lab.engine.batches.members import with_target
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.joining import stacked_columns
from svr_lab.engine.data.subsets import rows_by_value
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.backwards import solve_table
from svr_lab.engine.insight.calibration import require_curve
from svr_lab.engine.insight.prediction import input_columns, note_column, output_table, predict_table
from svr_lab.engine.insight.scoring import possible_level, scored_remark
from svr_lab.engine.insight.unknowns import own_unknown_rows
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count

NO_INTERVAL = "No interval: its fit has too few validated rows."
# Given one fit and its rows: further columns, with a cell for each row.
Extra = Callable[[Result, Table], Sequence[Column]]


@dataclass(frozen=True, eq=False)
class Combined:
    """The first `given` of the `columns` repeat the question, whose remaining columns are the `others`."""

    columns: tuple[Column, ...]
    given: int
    others: tuple[Column, ...]
    summary: str
    remarks: tuple[str, ...] = ()
    # The column by which the replicates of unknowns were averaged.
    named_by: str = ""


@dataclass(frozen=True, eq=False)
class _Share:
    """The rows that go to one fit, or why they have none."""

    title: str
    rows: Ints
    result: Result | None
    problem: str = ""


def needed_headings(dataset: Dataset, batch: Batch, backwards: bool = False) -> tuple[Heading, ...]:
    """The columns that a table of questions must be read with. Backwards, one of the targets is enough."""
    names = (*(batch.targets if backwards else dataset.roles.inputs), *filter(None, [batch.by]))
    return tuple(dataset.table.column(name).heading for name in names)


def own_unknowns_of(dataset: Dataset, batch: Batch) -> Table:
    """The fitted table's rows that have a reading of any target and no input, from every group."""
    table, name = dataset.table, dataset.roles.inputs[0]
    whole = replace(dataset, subset=None)
    rows = np.flatnonzero(np.any([own_unknown_rows(with_target(whole, each)) for each in batch.targets], axis=0))
    if not len(rows):
        raise Refusal(f"The fitted table has no unknowns: no row has a reading without “{name}”.")
    return _taken(replace(table, columns=tuple(each for each in table.columns if each.name != name), notes=()), rows)


def predict_all(
    dataset: Dataset,
    batch: Batch,
    table: Table,
    level: float | None,
    progress: Progress | None = None,
    extra: Extra | None = None,
) -> Combined:
    """With several targets, each of their columns' names ends in _TARGET."""
    progress, remarks = progress or Progress(), list[str]()
    inputs = input_columns(needed_headings(dataset, batch), table)[: len(dataset.roles.inputs)]
    added, notes, answered = list[Column](), list[list[str]](), np.zeros(len(table), bool)
    for place, target in enumerate(batch.targets):
        unit, said, shares = dataset.table.column(target).heading.unit, [""] * len(table), _shares(batch, target, table)
        names = ("prediction", "lower", "upper")[: 1 if level is None else 3]
        numbers = {name: np.full(len(table), np.nan) for name in names}
        for done, share in enumerate(shares):
            progress.report((place + done / len(shares)) / len(batch.targets), "Predicting")
            texts = [f"No prediction: {share.problem}"] * len(share.rows)
            if share.result:
                part, possible = _taken(table, share.rows), possible_level(share.result, level)
                found = predict_table(share.result, part, possible, progress.silent())
                cells = dict(zip(names, (found.values, *(found.bounds or ())), strict=False))
                cells |= {column.name: column.values for column in (extra(share.result, part) if extra else ())}
                for name, values in cells.items():
                    if name not in numbers:
                        numbers[name] = np.full(len(table), np.nan)
                    numbers[name][share.rows] = values
                lacking = NO_INTERVAL * (possible != level)
                texts = [f"{found.notes.heading.levels[int(code)]} {lacking}".strip() for code in found.notes.values]
                remarks += [f"{share.title}: {it}"] if (it := scored_remark(share.result, part, found)) else []
            else:
                remarks.append(f"{count(len(share.rows), 'row')} not predicted: {share.problem}")
            for row, text in zip(share.rows.tolist(), texts, strict=True):
                said[row] = text
        suffix = f"_{target}" * (len(batch.targets) > 1)
        added += [Column(Heading(name + suffix, unit=unit), values) for name, values in numbers.items()]
        answered |= np.isfinite(numbers["prediction"])
        notes.append(said)
    note = note_column([_one_note(batch.targets, each) for each in zip(*notes, strict=True)])
    failed = f", {count(int((~answered).sum()), 'row')} left empty" * (not answered.all())
    return Combined(
        output_table(inputs, [*added, note]).columns,
        len(inputs),
        tuple(column for column in table.columns if column.name not in dataset.roles.inputs),
        f"{count(int(answered.sum()), 'row')} predicted{failed}.",
        tuple(dict.fromkeys(remarks)),
    )


def solve_all(
    dataset: Dataset,
    batch: Batch,
    table: Table,
    level: float | None,
    progress: Progress | None = None,
    average: str | bool = True,
) -> Combined:
    """A row for each solution, in the table's order. With several targets, `target` says whose curve was read."""
    progress, remarks, named_by = progress or Progress(), list[str](), ""
    for result in batch.results[:1]:
        require_curve(result.fit.samples)
    targets = [name for name in batch.targets if name in table.names] or batch.targets
    input_columns([dataset.table.column(name).heading for name in (*targets, *filter(None, [batch.by]))], table)
    several, own, others, places = len(batch.targets) > 1, list[Sequence[Column]](), list[Sequence[Column]](), []
    for place, target in enumerate(targets):
        asked = replace(table, columns=tuple(c for c in table.columns if c.name == target or c.name not in targets))
        for done, share in enumerate(shares := _shares(batch, target, asked)):
            progress.report((place + done / len(shares)) / len(targets), "Reading backwards")
            given, found, rest, rows, naming = _solved(
                share, target, _taken(asked, share.rows), level, progress, average
            )
            named_by = named_by or naming
            if share.problem:
                remarks.append(f"{count(len(share.rows), 'row')} not read: {share.problem}")
            if several:
                label = Column(Heading("target", "category", levels=(target,)), np.zeros(len(rows)))
                given = [label, replace(given[0], heading=Heading("measured")), *given[1:]]
            own.append(output_table(given, found).columns)
            others.append(rest)
            places.append(rows)
    if not places:
        raise Refusal("The table has no rows to read backwards.")
    order = np.argsort(np.concatenate(places), kind="stable")
    sizes = [len(rows) for rows in places]
    columns, rest = ([column.take(order) for column in stacked_columns(parts, sizes)] for parts in (own, others))
    last = [name for name in ("prediction", "lower", "upper", "note") if name in {each.name for each in columns}]
    columns.sort(key=lambda column: last.index(column.name) if column.name in last else -1)
    solutions = int(np.isfinite(columns[-len(last)].values).sum())
    summary = f"{count(solutions, 'solution')} for {count(len(table), 'row')}, each read from its own curve."
    remarks += [f"Replicates were averaged by “{named_by}”."] if named_by else []
    given_columns = len(columns) - len(last)
    return Combined(tuple(columns), given_columns, tuple(rest), summary, tuple(dict.fromkeys(remarks)), named_by)


def _solved(
    share: _Share, target: str, table: Table, level: float | None, progress: Progress, average: str | bool
) -> tuple[list[Column], list[Column], list[Column], Ints, str]:
    """The question, the answer, the other columns, each solution's place in the table, and what named replicates."""
    if share.result is None:
        names = ("prediction", "lower", "upper")
        empty = [Column(Heading(name), np.full(len(table), np.nan)) for name in names]
        note, rest = note_column([f"No value: {share.problem}"] * len(table)), table.columns
        return [table.column(target)], [*empty, note], [each for each in rest if each.name != target], share.rows, ""
    possible = possible_level(share.result, level)
    solved = solve_table(share.result, table, possible, progress.silent(), average)
    *found, note = solved.found("prediction")
    if possible != level:
        note = note_column([f"{reading.note} {NO_INTERVAL}".strip() for reading in solved.readings])
    places = share.rows[[reading.place for reading in solved.readings]]
    return list(solved.given), [*found, note], list(solved.others), places, solved.named_by


def _shares(batch: Batch, target: str, table: Table) -> list[_Share]:
    results = {result.name: result for result in batch.results if key_of(result)[0] == target}
    failed = {each.group for each in batch.failures if each.target == target}
    groups = rows_by_value(table.column(batch.by)) if batch.by else {"": np.arange(len(table))}
    shares = []
    for group, rows in groups.items():
        title = batch.title((target, group))
        if group in results:
            problem = ""
        elif group in failed:
            problem = f"the fit for {title} could not be made."
        else:
            problem = f"“{group}” is an unknown value of “{batch.by}”, so it has no fit."
        stopped = f"the fit for {title} has not been made yet."
        shares.append(_Share(title, rows, results.get(group), problem if batch.complete or not problem else stopped))
    if batch.by and len(rows := np.flatnonzero(~np.isfinite(table.column(batch.by).values))):
        shares.append(_Share("", rows, None, f"“{batch.by}” is empty or unreadable, so no fit applies."))
    return shares


def _taken(table: Table, rows: Ints) -> Table:
    return replace(table, columns=tuple(each.take(rows) for each in table.columns), row_numbers=table.row_numbers[rows])


def _one_note(targets: Sequence[str], notes: Sequence[str]) -> str:
    if len(set(notes)) == 1:
        return notes[0]
    return " ".join(f"{target}: {note}" for target, note in zip(targets, notes, strict=True) if note)
