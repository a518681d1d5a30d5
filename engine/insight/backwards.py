"""A table of unknowns read backwards, as the window and the command line both give it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.calibration import Reading, is_calibration, read_backwards, require_curve
from svr_lab.engine.insight.detection import Limits, limits_of
from svr_lab.engine.insight.prediction import input_columns, note_column, refuse_other_scale
from svr_lab.engine.insight.unknowns import gather
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count

MOST_READINGS = 200_000


@dataclass(frozen=True, eq=False)
class Solutions:
    """Each column has a row for each solution.

    `given` is the measured value and, if replicates were averaged by the column `named_by`, their count and scatter.
    """

    readings: list[Reading]
    heading: Heading
    given: tuple[Column, ...]
    others: tuple[Column, ...]
    summary: str
    named_by: str
    limits: Limits | None

    def found(self, name: str, with_interval: bool = True) -> list[Column]:
        """The input's value under this name, `lower`, `upper` and `note`. An end that is not bounded is empty."""
        fields = [(name, "x"), *((end, end) for end in ("lower", "upper") if with_interval)]
        columns = []
        for title, field in fields:
            values = np.array([getattr(reading, field) for reading in self.readings], float)
            columns.append(Column(replace(self.heading, name=title), np.where(np.isinf(values), np.nan, values)))
        return [*columns, note_column([reading.note for reading in self.readings])]


def solve_table(
    result: Result, table: Table, level: float | None, progress: Progress | None = None, average: str | bool = True
) -> Solutions:
    """Every value of the one input that gives each unknown's reading. `average` is as `unknowns.gather` takes it."""
    samples = result.fit.samples
    require_curve(samples)
    (measured,) = input_columns([samples.target], table)
    refuse_other_scale(measured, samples.target, samples.y)
    if len(table) > MOST_READINGS:
        raise Refusal(f"At most {MOST_READINGS:,} values can be read backwards at once, not {len(table):,}.")
    unknowns = gather(result.fit, table, measured, average)
    mean, limits = unknowns.measured, limits_of(result) if is_calibration(result.fit) else None
    readings = [
        _noted(reading, limits, unknowns.notes[reading.place])
        for reading in read_backwards(result, mean.values, level, progress, unknowns.counts, mean.sides)
    ]

    given = [mean]
    if unknowns.named_by:
        for name, unit, values in (("readings", "", unknowns.counts), ("sd", mean.heading.unit, unknowns.scatter)):
            own = f"{name} of the unknown" if name in (mean.name, samples.inputs[0].name) else name
            given.append(Column(Heading(own, unit=unit), values.astype(float)))
    places = np.array([reading.place for reading in readings], np.int64)
    solutions = count(sum(math.isfinite(reading.x) for reading in readings), "solution")
    asked = count(len(mean.values), "unknown" if unknowns.named_by else "measured value")
    return Solutions(
        readings,
        samples.inputs[0],
        tuple(column.take(places) for column in given),
        tuple(column.take(places) for column in unknowns.others),
        f"{solutions} for {asked}. {unknowns.remark}".rstrip(),
        unknowns.named_by,
        limits,
    )


def _noted(reading: Reading, limits: Limits | None, on_replicates: str) -> Reading:
    """Without a value, it is flagged only if the whole interval is."""
    flag = ""
    if limits and math.isfinite(reading.x):
        flag = limits.flag(reading.x)
    elif limits and reading.upper < np.fmax(limits.detection, limits.quantification):
        flag = limits.flag(reading.upper)
    if not (flag or on_replicates):
        return reading
    notes = (reading.note, flag) if reading.extrapolated else (flag, reading.note)
    return replace(reading, note=" ".join(filter(None, (*notes, on_replicates))))
