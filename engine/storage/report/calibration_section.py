"""The report's account of a calibration: its limits, its standards' recovery, and the table's own unknowns."""

import math

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import cell_text
from svr_lab.engine.data.table import Column
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.backwards import MOST_READINGS, solve_table
from svr_lab.engine.insight.calibration import Reading, is_calibration
from svr_lab.engine.insight.fit_figures import INTERVAL_LEVEL
from svr_lab.engine.insight.recovery import performance_of
from svr_lab.engine.insight.unknowns import own_unknown_rows, own_unknowns
from svr_lab.engine.storage.report.blocks import Block, Bullets, Grid, Paragraph, Section
from svr_lab.engine.validation.intervals import checked_validation
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import number

MOST_UNKNOWNS = 400


def calibration_blocks(result: Result, dataset: Dataset) -> list[Block]:
    if not is_calibration(result.fit):
        return []
    performance = performance_of(result)
    limits, (header, *rows) = performance.limits, performance.texts()
    blocks: list[Block] = [Section("Calibration")]
    if limits.methods():
        blocks.append(Grid(("For one reading", limits.heading.name), tuple(limits.stated())))
    blocks += [Bullets((*limits.notes, *limits.methods())), Paragraph(performance.summary)]
    return [*blocks, *([Grid(header, tuple(rows))] if rows else []), *_unknowns(result, dataset)]


def _unknowns(result: Result, dataset: Dataset) -> list[Block]:
    if not 0 < own_unknown_rows(dataset).sum() <= MOST_READINGS:
        return []
    level: float | None = INTERVAL_LEVEL
    try:
        checked_validation(result, INTERVAL_LEVEL)
    except Refusal:
        level = None
    table = own_unknowns(dataset)
    solved = solve_table(result, table, level)
    names = [column for column in solved.others if column.name == solved.named_by]
    names = names or [column for column in solved.others if column.heading.kind == "category"][:2]
    rows = tuple(
        (*(_rounded(column, row) for column in (*names, *solved.given)), *_found(reading, level is not None))
        for row, reading in enumerate(solved.readings[:MOST_UNKNOWNS])
    )
    given = [column.heading.label for column in (*names, *solved.given)]
    header = (*given, solved.heading.label, *([f"{level:.0%} interval"] if level else []), "note")
    which = f"the first {MOST_UNKNOWNS} of " * (len(solved.readings) > MOST_UNKNOWNS)
    text = f"{solved.summary} These are {which}the table's rows without “{solved.heading.name}”, read backwards:"
    return [Section("Unknowns"), Paragraph(text), Grid(header, rows)]


def _found(reading: Reading, with_interval: bool) -> list[str]:
    x, lower, upper = (
        number(value, digits=4) if math.isfinite(value) else "" for value in (reading.x, reading.lower, reading.upper)
    )
    ends = f"{lower} to {upper}" if lower and upper else f"≥ {lower}" if lower else f"≤ {upper}" if upper else ""
    return [x, ends, reading.note] if with_interval else [x, reading.note]


def _rounded(column: Column, row: int) -> str:
    value = float(column.values[row])
    if column.heading.kind != "number" or math.isnan(value) or column.sides[row]:
        return cell_text(column, row)
    return number(value, digits=4)
