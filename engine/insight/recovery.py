"""A calibration's standards read back through their own curve, together with its limits."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, thin
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.calibration import is_calibration, read_backwards
from svr_lab.engine.insight.detection import Limits, limits_of
from svr_lab.engine.insight.prediction import note_column, output_table
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, number

MOST_LEVELS, MOST_READINGS = 60, 20_000
ACCEPTED = (80.0, 120.0)
HEADER = ("readings", "found", "recovery (%)", "CV (%)")


@dataclass(frozen=True)
class Standard:
    """`found` is the mean of the values that its `readings` read back as, and `cv` their scatter over that, in %."""

    nominal: float
    readings: int
    found: float
    recovery: float
    cv: float
    note: str


@dataclass(frozen=True, eq=False)
class Performance:
    standards: tuple[Standard, ...]
    limits: Limits
    summary: str

    def table(self) -> Table:
        heading = self.limits.heading
        headings = [heading, *(Heading(name, unit=heading.unit * (name == "found")) for name in HEADER)]
        values = [[each.nominal, each.readings, each.found, each.recovery, each.cv] for each in self.standards]
        nominal, *added = map(Column, headings, np.array(values, float).reshape(-1, len(headings)).T)
        return output_table([nominal], [*added, note_column([each.note for each in self.standards])])

    def texts(self) -> list[tuple[str, ...]]:
        """The table for reading, with its header first."""

        def percent(value: float) -> str:
            return "" if math.isnan(value) else f"{value:,.1f}"

        rows = [tuple(column.heading.label for column in self.table().columns)]
        for each in self.standards:
            found = "" if math.isnan(each.found) else number(each.found, digits=4)
            nominal = number(each.nominal, digits=6)
            rows.append((nominal, str(each.readings), found, percent(each.recovery), percent(each.cv), each.note))
        return rows


def performance_of(result: Result, progress: Progress | None = None) -> Performance:
    if not is_calibration(result.fit):
        raise Refusal("This needs a calibration: a curve of one numeric input that only rises or only falls.")
    limits, levels = limits_of(result), np.unique(result.fit.samples.x)
    if len(levels) > MOST_LEVELS:
        too_many = f"“{limits.heading.name}” takes {len(levels):,} values, too many to list as standards."
        return Performance((), limits, too_many)
    samples = result.fit.samples.take(thin(len(result.fit.samples), MOST_READINGS))
    found = np.array([reading.x for reading in read_backwards(result, samples.y, None, progress)])
    aside, standards = np.isin(samples.rows, result.fit.model.plan.set_aside), []
    for nominal in levels.tolist():
        own = samples.x[:, 0] == nominal
        standard = _standard(nominal, found[own & samples.measured], levels[0] >= 0 and nominal > 0)
        notes = [standard.note, limits.flag(nominal) if nominal else ""]
        if vague := int((own & ~samples.measured).sum()):
            notes.append(f"Without {count(vague, 'reading')} given as a limit.")
        if wild := int((own & aside).sum()):
            notes.append(f"The fit set aside {count(wild, 'reading')} here.")
        standards.append(replace(standard, note=" ".join(filter(None, notes))))
    return Performance(tuple(standards), limits, _summary(standards, levels[0] >= 0))


def _standard(nominal: float, found: Floats, has_ratio: bool) -> Standard:
    reached = found[np.isfinite(found)]
    mean = float(reached.mean()) if len(reached) else math.nan
    recovery = 100 * mean / nominal if has_ratio else math.nan
    cv = 100 * float(reached.std(ddof=1)) / mean if has_ratio and len(reached) > 1 and mean > 0 else math.nan
    notes = [f"Outside {ACCEPTED[0]:g} to {ACCEPTED[1]:g}%."] * (recovery < ACCEPTED[0] or recovery > ACCEPTED[1])
    if missed := len(found) - len(reached):
        notes.append(f"Without {count(missed, 'reading')} that the curve doesn't reach.")
    return Standard(nominal, len(reached), mean, recovery, cv, " ".join(notes))


def _summary(standards: list[Standard], has_ratios: bool) -> str:
    if not has_ratios:
        return "A recovery is a ratio, so standards that include negative values have none."
    judged = [each.recovery for each in standards if each.nominal > 0]
    good = sum(ACCEPTED[0] <= recovery <= ACCEPTED[1] for recovery in judged)
    return (
        f"{good} of {count(len(judged), 'standard')} read back within {ACCEPTED[0]:g} to {ACCEPTED[1]:g}% of nominal. "
        "The curve was fitted to these readings, so new ones will do somewhat worse."
    )
