"""Columns that are worked out from others by a formula, in the fitted table and in new ones."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.formulas import ColumnFormula
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Column, Derivation, Heading, Table
from svr_lab.engine.errors import Refusal

MAX_DERIVED = 200
# A limit is moved towards 0 or away from it by these shares of itself, to see which way a result then goes.
_TOWARDS_ZERO, _AWAY_FROM_ZERO = (0.001, 0.5, 0.9, 0.999), (0.001, 1.0, 9.0, 999.0)


def with_derived(table: Table, name: str, text: str) -> Table:
    """With a new last column, or with another formula for the derived column of this name."""
    name = " ".join(name.split())
    if not name:
        raise Refusal("The new column needs a name.")
    if name in table.names and not table.column(name).heading.derivation:
        raise Refusal(f"The table has a column “{name}” already, so give the new one another name.")
    place = table.names.index(name) if name in table.names else len(table.columns)
    if place == len(table.columns) and sum(bool(each.derivation) for each in table.headings) >= MAX_DERIVED:
        raise Refusal(f"A table can have at most {MAX_DERIVED} columns from formulas.")
    column = _worked_out(name, text, table.columns[:place])
    if column.missing == len(table):
        raise Refusal(f"“{text.strip()}” has no value in any row: a cell is empty, or it is undefined, as 1/0 is.")
    return refreshed(replace(table, columns=(*table.columns[:place], column, *table.columns[place + 1 :])), [name])


def refreshed(table: Table, edited: Iterable[str]) -> Table:
    """With the derived columns following a change of these columns."""
    columns, changed = list(table.columns), set(edited)
    for place, column in enumerate(columns):
        if column.heading.built_on & changed:
            columns[place] = _worked_out(column.name, column.heading.formula, columns[:place])
    return replace(table, columns=tuple(columns))


def measured_headings(headings: Iterable[Heading]) -> tuple[Heading, ...]:
    """What a new table must hold to give these columns: in place of a derived one, its sources."""
    found: dict[str, Heading] = {}
    for heading in headings:
        if heading.derivation:
            found |= {source.name: source for source in heading.derivation.sources if source.name not in found}
        else:
            found[heading.name] = heading
    return tuple(found.values())


def as_measured(samples: Samples, table: Table) -> Samples:
    """The same rows of their table, with the sources of each derived input in its place."""
    inputs, rows = {each.name: each for each in samples.inputs}, np.isin(table.row_numbers, samples.rows)
    columns = [table.column(each.name) for each in measured_headings(samples.inputs)]
    headings = tuple(inputs.get(column.name, column.heading) for column in columns)
    return replace(samples, inputs=headings, x=np.column_stack([column.values[rows] for column in columns]))


def with_formulas_applied(table: Table, wanted: Sequence[Heading]) -> Table:
    """A new table with each of a model's derived columns, unless it lacks the sources. It may then give its own."""
    columns = {column.name: column for column in table.columns}
    for heading in wanted:
        if not (derivation := heading.derivation):
            continue
        if all(source.name in table.names for source in derivation.sources):
            known = [_with_levels_of(source, table.column(source.name)) for source in derivation.sources]
            for column, source in zip(known, derivation.sources, strict=True):
                refuse_other_column(column.heading, source)
            for name, text in derivation.steps:
                known.append(_worked_out(name, text, known))
            columns[heading.name] = _with_levels_of(heading, known[-1])
        elif heading.name in columns:
            columns[heading.name] = _with_levels_of(heading, columns[heading.name])
    return replace(table, columns=tuple(columns.values()))


def refuse_other_column(given: Heading, fitted: Heading) -> None:
    """A new table's column must be of the fitted one's kind and unit, and have its categories first."""
    if given.kind != fitted.kind or given.levels[: len(fitted.levels)] != fitted.levels:
        raise Refusal(f"Column “{fitted.name}” doesn't hold the kind of values that the model was fitted to.")
    if given.unit and fitted.unit and given.unit != fitted.unit:
        raise Refusal(f"Column “{fitted.name}” is in {given.unit}, but the model was fitted in {fitted.unit}.")


def definitions(headings: Iterable[Heading]) -> tuple[str, ...]:
    """“ratio = water / cement” for each derived column among these or behind them, in the order of working."""
    steps = (step for each in headings if each.derivation for step in each.derivation.steps)
    return tuple(f"{name} = {text}" for name, text in dict.fromkeys(steps))


def _worked_out(name: str, text: str, columns: Sequence[Column]) -> Column:
    by_name = {column.name: column for column in columns}
    formula = ColumnFormula(text, [column.heading for column in columns])
    sources = [by_name[source.name] for source in formula.sources]
    earlier = {step for each in formula.sources if each.derivation for step in each.derivation.steps}
    places = {name: place for place, name in enumerate(by_name)}
    steps = (*sorted(earlier, key=lambda step: places[step[0]]), (name, formula.text))
    measured = sorted(measured_headings(formula.sources), key=lambda each: places[each.name])
    heading = replace(formula.heading(name), derivation=Derivation(tuple(measured), steps))
    values = formula.of_columns({source.name: source.values for source in sources})
    if all(source.censoring is None for source in sources):
        return Column(heading, values)
    values, sides = _limits(formula, sources, values)
    if heading.kind != "number":
        return Column(heading, np.where(sides == 0, values, np.nan))
    return Column(heading, values).with_cells(values, sides)


def _limits(formula: ColumnFormula, sources: Sequence[Column], values: Floats) -> tuple[Floats, Ints]:
    """From a limit such as <0.5 comes a limit, or an empty cell where the result could lie on either side."""
    cells = {source.name: source.values for source in sources}
    falls, rises = np.zeros((2, len(values)), bool)
    for source in sources:
        if source.censoring is None:
            continue
        size = np.where(source.values == 0, 1.0, np.abs(source.values))
        for inwards, outwards in zip(_TOWARDS_ZERO, _AWAY_FROM_ZERO, strict=True):
            step = source.censoring * size * np.where(source.censoring * source.values < 0, inwards, outwards)
            moved = formula.of_columns(cells | {source.name: source.values + step})
            falls, rises = falls | (moved < values), rises | (moved > values)
    return np.where(falls & rises, np.nan, values), rises.astype(np.int64) - falls


def _with_levels_of(fitted: Heading, column: Column) -> Column:
    if not fitted.kind == column.heading.kind == "category":
        return column
    places = {level: place for place, level in enumerate(dict.fromkeys(fitted.levels + column.heading.levels))}
    codes = np.array([*map(places.get, column.heading.levels), np.nan], float)
    values = codes[np.nan_to_num(column.values, nan=-1).astype(np.int64)]
    return Column(replace(column.heading, levels=tuple(places)), values)
